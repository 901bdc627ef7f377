# yaml-language-server: $schema=mcp.schema.json
manifest: 1
server:
  name: shop
  version: 0.1.0
  instructions: Tools for an outdoor clothing shop. Prices are in US dollars.

types:
  Product:
    description: One item of the catalog.
    fields:
      id: {type: u32, description: Pass it to check_inventory or place_order.}
      title: {type: string, description: The name that shoppers see.}
      price: {type: number, description: In US dollars.}
      available: {type: boolean, description: Whether it is in stock.}
  Order:
    description: One purchase.
    fields:
      order_id: {type: u32, description: Pass it to cancel_order.}
      product_id: {type: u32, description: The product that was ordered.}
      quantity: {type: u32, description: How many were ordered.}
      total: {type: number, description: The amount charged in US dollars.}
      status: {enum: [placed, cancelled], description: Where the order stands.}

tools:
  - name: search_products
    title: Search products
    description: Search the catalog by keyword and price. Returns in-stock products only.
    use_when: the shopper describes what they want and you have no product id yet
    use_instead:
      check_inventory: you already have a product id
    effect: read
    open_world: false
    toolset: catalog
    parameters:
      query: {type: string, description: Words from the product's title., min_length: 1}
      max_price: {type: number, description: Highest price in US dollars., optional: true, minimum: 0}
      limit: {type: u32, description: Most products to return., default: 5, minimum: 1, maximum: 50}
    returns: {type: array, items: Product}
    examples:
      - ask: I need a lightweight vest under $100
        arguments: {query: lightweight vest, max_price: 100}
        expect: [{title: Women's Down Vest, price: 99}]
      - ask: Find me a rain jacket
        arguments: {query: rain jacket}
        expect: [{id: 2, title: Waterproof Rain Jacket}]

  - name: check_inventory
    title: Check inventory
    description: Look up one product by its id and say whether it is in stock.
    use_when: you have a product id and the shopper asks whether it is available
    use_instead:
      search_products: you have only a description of the product
    effect: read
    open_world: false
    toolset: catalog
    parameters:
      product_id: {type: u32, description: An id from search_products.}
    returns:
      type: object
      fields:
        found: {type: boolean, description: Whether any product has this id.}
        product: {type: Product, description: The product if it was found., optional: true}
    examples:
      - ask: Is product 2 still in stock?
        arguments: {product_id: 2}
        expect: {found: true, product: {available: true}}

  - name: place_order
    title: Place an order
    description: Order one product and charge the card on file. Returns the order with its number.
    use_when: the shopper has chosen a product and asks to buy it
    effect: write
    open_world: false
    toolset: orders
    approval:
      level: conditional
      when: [{parameter: quantity, above: 3}]
      message: Order {quantity} of product {product_id}?
      on_decline: Offer a smaller order.
    parameters:
      product_id: {type: u32, description: An id from search_products.}
      quantity: {type: u32, description: How many to order., default: 1, minimum: 1}
    returns: Order
    examples:
      - ask: I'll buy two of product 6
        arguments: {product_id: 6, quantity: 2}
        expect: {total: 49.98, status: placed}

  - name: cancel_order
    title: Cancel an order
    description: Cancel an order and refund it. This cannot be undone.
    use_when: the shopper no longer wants an order that they placed
    effect: destructive
    idempotent: true
    open_world: false
    toolset: orders
    approval:
      level: always
      message: Cancel order {order_id}?
      on_decline: Tell the shopper that the order stands.
    parameters:
      order_id: {type: u32, description: An order number from place_order.}
    returns: Order
    examples:
      - ask: Please cancel order 1
        arguments: {order_id: 1}
        expect: {order_id: 1, status: cancelled}
