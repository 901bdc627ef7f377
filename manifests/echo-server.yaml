# yaml-language-server: $schema=mcp.schema.json
server:
  name: echo-server
  description: The smallest useful server, which the benchmark measures.

tools:
  - name: echo
    description: Repeat a text exactly as it was given.
    use_when: the user wants to check that the server answers
    effect: read
    parameters:
      text: {type: string, description: The text to repeat., max_length: 100000}
