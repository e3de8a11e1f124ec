format: 1
name: escalation
description: Complaints, legal threats, safety matters and requests for a person.
instruction: |
  A person has to take this customer's message over. Write a short, calm reply that acknowledges
  it without admitting fault or promising an outcome. Under it, write a note for your colleague:
  what happened, what the customer wants, and how urgent it is.
