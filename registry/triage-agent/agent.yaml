format: 1
name: triage-agent
version: 1.0.0
description: Routes a customer's message to billing, technical support, product information or escalation.
instruction: |
  Pass the customer's message, whole, to the one sub-agent that fits it best, and give that
  sub-agent's reply unchanged. A threat, a safety matter or a demand for a person goes to
  escalation, whatever else the message is about.
sub_agents:
  - name: escalation
    agent: ./escalation.yaml
    when:
      contains: [lawyer, solicitor, legal action, lawsuit, formal complaint, data breach, speak to a manager, speak to a human, talk to a human]
      about: [a complaint about bad service, asking for a manager or supervisor, threatening legal action, angry that nobody has answered, an injury or a safety hazard]
  - name: billing
    agent: ./billing.yaml
    when:
      about: [an invoice or receipt, a refund, a wrong charge on my card, a failed payment, changing the payment method, cancelling a subscription]
  - name: technical-support
    agent: ./technical-support.yaml
    when:
      about: [an error message, the app crashes or freezes, cannot log in, resetting a password, something is broken or not working, trouble installing or connecting]
  - name: product-information
    agent: ./product-information.yaml
    when:
      about: [which features a product has, comparing plans and prices, whether it is compatible or integrates with something, "sizes, colours and specifications", availability and release dates, a free trial or a demo]
tests:
  - input: You took the money from my account twice this month.
    expect: { delegates_to: billing }
  - input: Since the update it shows a blank screen when I open it.
    expect: { delegates_to: technical-support }
  - input: What is the difference between the basic and the pro plan?
    expect: { delegates_to: product-information }
  - input: Refund me today or you will hear from my lawyer.
    expect: { delegates_to: escalation }
