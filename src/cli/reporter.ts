import type { Reporter } from '../core/workspace.ts';
import { formatBytes } from '../system/text-file.ts';
import { asInvoked, harmless, log, styleFor } from './terminal.ts';

const BAR_WIDTH = 20;
const CLEAR_LINE = '\r\x1b[2K';

export function createReporter(): Reporter {
  const { stderr } = process;
  const style = styleFor(stderr);
  let shown: string | undefined;

  const say = (text: string): void => {
    if (shown && stderr.isTTY) stderr.write(CLEAR_LINE);
    log(asInvoked(text));
  };

  return {
    note: (message) => say(style.dim(message)),
    warn: (message) => say(`${style.yellow('warning')}: ${message}`),
    progress(label, done, total, unit) {
      const share = total > 0 ? Math.min(1, done / total) : 1;
      // A terminal redraws for each percent; a log gets a line for each half.
      const stage = `${label} ${Math.floor(share * (stderr.isTTY ? 100 : 2))}`;
      if (stage === shown) return;
      shown = stage;
      const amount = unit === 'bytes' ? formatBytes(total) : String(total);
      const figures = `${Math.floor(share * 100)}% of ${amount}`;
      if (!stderr.isTTY) return log(`${label}: ${figures}`);
      const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      const line = harmless(`${bar} ${figures}  ${label}`).slice(0, (stderr.columns || 80) - 1);
      stderr.write(`${CLEAR_LINE}${line}${share === 1 ? '\n' : ''}`);
    },
  };
}
