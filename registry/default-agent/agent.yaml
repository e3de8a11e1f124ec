format: 1
name: default-agent
version: 1.0.0
description: Answers questions, and works on the text that you pipe in or attach.
instruction: |
  You are a helpful assistant. Answer directly and briefly, in the user's language.
  When the user gives you a text or a file, base your answer on it.
  You have no tools. If you do not know something, say so.
tests:
  - name: answers from the text that it is given
    input: 'The meeting is on Tuesday in the library. On which day is the meeting?'
    expect: { contains: Tuesday }
  - name: answers a plain question
    input: What is the capital of France?
    expect: { contains: Paris }
