# yaml-language-server: $schema=mcp.schema.json
# What not to write. Try `mcp-gen lint manifests/vague.yaml`, then compare with shop.yaml.
manifest: 1
server: {name: vague-shop, version: 0.1.0}

tools:
  - name: get_products
    description: Get products.
    effect: read
    parameters:
      query: {type: string, description: Words to search for.}

  - name: get_product_info
    description: Returns a product's price and stock.
    effect: read
    parameters:
      x: {type: string}

  - name: query_products
    description: Query the catalog for products.
    effect: read
    parameters:
      query: {type: string, description: Words to search for.}
