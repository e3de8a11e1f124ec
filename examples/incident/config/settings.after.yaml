storefront:
  banner: free-shipping
catalog:
  page_size: 20
payments:
  currency: EUR
