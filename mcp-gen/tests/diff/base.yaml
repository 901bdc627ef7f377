server: {name: shop, instructions: A shop.}
types:
  Node:
    fields:
      label: {type: string}
      children: {type: array, items: Node, default: []}
  Item:
    fields:
      price: number
      state: {enum: [new, used]}
tools:
  - name: find
    aliases: [look]
    description: Find items by word.
    use_when: you have no id
    use_instead: {pay: money is due}
    effect: read
    parameters:
      word: string
      note: {type: string, optional: true}
      limit: {type: integer, description: Most rows., minimum: 1, maximum: 50, default: 5}
      ratio: {type: number, optional: true, nullable: true}
      order: {enum: [up, down], optional: true}
      trees: {type: array, items: Node, optional: true}
      key: {one_of: [string, u8], optional: true}
    returns: {type: array, items: Item}
  - name: pay
    description: Send money.
    effect: write
    scopes: [pay]
    approval: {policy: true, level: conditional, when: [{parameter: amount, above: 100}, {parameter: to, one_of: [a, b]}]}
    parameters:
      amount: {type: u32, optional: true}
      to: string
      pin: {type: string, sensitive: true}
  - name: remove_account
    description: Remove the account.
    effect: destructive
    approval: always
resources:
  - {name: terms, description: The terms., uri: "shop://terms", text: Be kind.}
prompts:
  - name: greet
    description: A greeting.
    parameters:
      who: {type: string, optional: true}
    template: Hello.
