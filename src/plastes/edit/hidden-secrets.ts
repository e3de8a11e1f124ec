// An editor never sees a secret that was typed into a file, and never loses one either.
import { parseAgentFile } from '../../config/agent-file.ts';
import { excerptOf } from '../../config/excerpt.ts';
import { withoutSecrets } from '../../config/secrets.ts';
import { agentToYaml } from '../../config/write.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { REDACTED } from '../../core/secrets/names.ts';
import type { Redact } from '../../core/secrets/redactor.ts';

/** The text's lines with their secrets hidden. In a file that cannot be read, any line may hold one. */
export async function hiddenLines(text: string, file: string, redact: Redact): Promise<string[]> {
  const { config } = await parseAgentFile(text, file, { isBase: true });
  const isPlain = config && agentToYaml(withoutSecrets(config, () => REDACTED)) === agentToYaml(config);
  const lines = text.split('\n');
  return lines.map((line, index) =>
    redact(isPlain ? line : (excerptOf(line, lines[index - 1] ?? '') ?? REDACTED)),
  );
}

/** Puts back each hidden line that was left as it was. One that was changed, and a new secret, are errors. */
export async function withSecretsBack(
  edited: string,
  { file, text: original }: { file: string; text: string },
  redact: Redact,
): Promise<{ text: string; diagnostics: Diagnostic[] }> {
  const known = original.split('\n');
  const shown: (string | undefined)[] = await hiddenLines(original, file, redact);
  const lines = edited.split('\n').map((line) => {
    const index = line.includes(REDACTED) ? shown.indexOf(line) : -1;
    if (index < 0) return line;
    shown[index] = undefined;
    return known[index] ?? line;
  });
  const text = lines.join('\n');
  const hidden = await hiddenLines(text, file, redact);
  const isSound = (await parseAgentFile(text, file, { isBase: true })).config !== undefined;
  const diagnostics = lines.flatMap((line, index): Diagnostic[] => {
    const isSecret = line.includes(REDACTED) || (isSound && hidden[index] !== line);
    if (!isSecret || known.includes(line)) return [];
    const message = line.includes(REDACTED)
      ? 'This line held a secret, which is not shown here, and it has been changed.'
      : 'This line holds a secret, which is not written to a file.';
    return [
      {
        file,
        line: index + 1,
        severity: 'error',
        message,
        hint: 'Name a variable in its place, such as ${API_KEY}.',
      },
    ];
  });
  return { text, diagnostics };
}
