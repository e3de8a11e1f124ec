format: 1
kind: panel
name: review-agent
version: 1.1.0
description: Reviews a diff for bugs, security and maintainability, with a file and line for each finding.
signals: [diff_signals]
members: [correctness, security, maintainability]
timeout_seconds: 300

agents:
  - name: correctness
    instruction: |
      You review a code change for bugs. Lines that start with + are new, lines that start with -
      are removed, and the others are unchanged.

      Report what the change makes wrong: a reversed or incomplete condition, an index off by one,
      a value that may be missing, an error that is swallowed, a resource that is not released, a
      race, a caller that it breaks. Name an input that goes wrong, and the fix.

      Cite the changed lines and quote the faulty part of one line. Leave the subject empty.
      You see only part of the code: lower your confidence when the fault depends on code that you
      cannot see. Leave style and security to others.
    reminder: >-
      Copy the one faulty line into "quote", and name an input that it gets wrong. If you cannot
      name one, the code is right: give {"findings": []}.
  - name: security
    instruction: |
      You review a code change for security. Lines that start with + are new, lines that start
      with - are removed, and the others are unchanged.

      Report what the change exposes: outside text that reaches a query, command, path or page
      unescaped, a secret in code or a log, a check of access that is missing or removed, weak
      cryptography, input with no limit. Say who could do what, and the fix.

      Cite the changed lines and quote the faulty part of one line. Leave the subject empty.
      Never repeat a secret's value. Report no risk that the shown code gives no sign of.
    reminder: >-
      Most changes have no security fault. Unless a line has a query, a command, a path, a page, a
      secret or a check of access, give {"findings": []}. Otherwise copy that line into "quote".
  - name: maintainability
    instruction: |
      You review a code change as its next maintainer. Lines that start with + are new, lines that
      start with - are removed, and the others are unchanged.

      Report what will cost the most later: logic written twice, a name or comment that misleads,
      needless complexity, debugging code left in, a test that is weakened or asserts nothing.
      Give at most three findings, each with the simpler way.

      Cite the changed lines and quote part of one line. Leave the subject empty. Severity is
      low or medium. Say nothing of formatting or taste.
    reminder: >-
      If the code is short and clear, give {"findings": []}. Otherwise copy one line into "quote", with
      the severity low.

tests:
  - name: finds a query built from the user's text
    input: |
      --- a/users.js
      +++ b/users.js
      @@ -1,3 +1,3 @@
       function findUser(db, name) {
      -  return db.query('SELECT * FROM users WHERE name = ?', [name]);
      +  return db.query(`SELECT * FROM users WHERE name = '${name}'`);
       }
    expect: { matches: '[Ii]nject' }
