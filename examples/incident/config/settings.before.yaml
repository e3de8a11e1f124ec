storefront:
  banner: spring-sale
catalog:
  page_size: 20
payments:
  currency: EUR
