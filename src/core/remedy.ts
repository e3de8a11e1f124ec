/** What mends a failure, where that is done one way in a terminal, another through the API, and a third on the page. */
export interface Remedy {
  action:
    | 'approve'
    | 'agree'
    | 'settle_call'
    | 'capable_model'
    | 'other_model'
    | 'review_tools'
    | 'attach_file'
    | 'give_inputs'
    | 'replace'
    | 'login';
  /** Advice that holds everywhere, and comes first. */
  note?: string;
  /** With `settle_call`: the run in which a call was started, and may have had its effect. */
  run_id?: string;
  /** With `settle_call`, once the call waits in the history. */
  approval_id?: string;
  /** With `login`: the file of the agent that declares the server, if that is known. */
  agent?: string;
  /** With `login`: the server's name in that agent, or else its address. */
  server?: string;
}

export type RemedyWords = Record<Remedy['action'], string | ((remedy: Remedy) => string)>;

export const CAPABLE_MODEL_HINT: string =
  'Set a key such as OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY, or name a model: --model ollama/<name> or --model local/<file>.gguf.';

/** Double quotes are the only ones that every shell reads, but within them most would expand a variable. */
function shellWord(word: string): string {
  if (/^[\w./:@=-]+$/.test(word)) return word;
  return /["$`!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

export function loginCommand({ agent, server }: Remedy): string {
  const words = [agent, server].flatMap((word) => (word ? shellWord(word) : []));
  return `\`muster login ${words.join(' ')}\``;
}

/** An error's `hint` is in these words, unless a server words it again. */
export const IN_A_TERMINAL: RemedyWords = {
  approve:
    'Run it in a terminal to be asked, or pass --allow <rule> to approve such calls, or --yes to approve all.',
  agree: 'Run it in a terminal to be asked, or pass --yes to agree.',
  settle_call: ({ run_id: id, approval_id: call }) =>
    `See its arguments with \`muster runs show ${id}\`, and check whether it did.\n` +
    (call
      ? `If not: \`muster approve ${call} --redo\`. If so: \`muster decline ${call}\`.`
      : `If not: \`muster runs resume ${id} --redo\`. If so: \`muster runs resume ${id} --skip\`.`),
  capable_model: CAPABLE_MODEL_HINT,
  other_model: 'Or choose another model with --model.',
  review_tools: 'Set it up with `muster tools review`.',
  attach_file: 'Files are given with -f.',
  give_inputs: 'Give it with --set NAME=VALUE, or under `inputs`.',
  replace: 'Add --force to replace it.',
  login: (remedy) => `Log in with ${loginCommand(remedy)}.`,
};

export function wordRemedy(remedy: Remedy, words: RemedyWords): string {
  const way = words[remedy.action];
  return [remedy.note, typeof way === 'function' ? way(remedy) : way]
    .filter(Boolean)
    .join(remedy.note?.endsWith('\n') ? '' : ' ');
}
