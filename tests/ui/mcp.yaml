server:
  name: ui
tools:
  - name: find_books
    description: Find books by words of their title.
    effect: read
    parameters:
      query: string
      limit: {type: u32, optional: true}
    returns: {type: array, items: string}
