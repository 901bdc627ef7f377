# yaml-language-server: $schema=mcp.schema.json
manifest: 1
server:
  name: api-docs
  version: 0.1.0
  instructions: The manual of Parcel, a made-up shipping API. Search it, then read the pages that match.

types:
  Match:
    description: A page that has some of the words.
    fields:
      slug: {type: string, description: Pass it to read_page.}
      title: {type: string, description: The page's heading.}
      excerpt: {type: string, description: The paragraph that matches best.}

tools:
  - name: search_docs
    title: Search the manual
    description: Search the Parcel API manual by keyword. Returns the best pages first, each with an excerpt.
    use_when: you have a question about the API and do not know which page answers it
    use_instead:
      read_page: you already have a page's slug
    effect: read
    open_world: false
    parameters:
      query: {type: string, description: Words that the page would use., min_length: 1, max_length: 200}
      limit: {type: u8, description: Most pages to return., default: 3, minimum: 1, maximum: 10}
    returns: {type: array, items: Match}
    examples:
      - ask: How do I check that a webhook came from Parcel?
        arguments: {query: webhook signature}

  - name: read_page
    title: Read a page
    description: Return the whole Markdown text of one page of the Parcel API manual.
    use_when: an excerpt is not enough, and you have the page's slug
    use_instead:
      search_docs: you do not know the slug
    effect: read
    open_world: false
    parameters:
      slug: {type: string, description: From a search_docs match., examples: [webhooks]}

resources:
  - name: manual_page
    title: Manual page
    description: The Markdown source of one topic of the Parcel API manual, to attach to a conversation.
    uri: docs://parcel/{slug}
    mime_type: text/markdown
    parameters:
      slug: {type: string, description: The page's short name., complete: true}

prompts:
  - name: write_integration
    title: Write an integration
    description: Ask for working client code that follows the Parcel API manual and cites its pages.
    parameters:
      goal: {type: string, description: What the code must do., min_length: 1}
      language: {enum: [Python, Rust, TypeScript], description: The language to write in., default: Python}
    template: |
      Write {language} code against the Parcel API that does this: {goal}

      Find the relevant pages with search_docs, and read them with read_page before you write.
      Handle the errors that they list, and name each page that you relied on.
