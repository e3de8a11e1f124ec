import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { compareText } from '../core/text.ts';
import { statIfPresent } from '../system/files.ts';
import type { InputFile, Item, Source } from './items.ts';

/** Polling works on every system and on network drives, where change notices do not. */
const POLL_MS = 1000;
/** Hidden files, and those that editors and browsers write on the way to the real one. */
const NOT_INPUT = /^[.~]|~$|\.(tmp|part|partial|crdownload|swp)$|^(thumbs\.db|desktop\.ini)$/i;

export function versionOf(path: string): string | undefined {
  const stats = statIfPresent(path);
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : undefined;
}

export function fileItem(file: InputFile): Item & { file: InputFile } {
  return { fields: { file: file.name }, text: '', file };
}

/** `isOurs` picks out the batch's own output, which may lie in the folder. */
export function folderSource(folder: string, isOurs: (path: string) => boolean, watch?: AbortSignal): Source {
  function* list(): Generator<Item & { file: InputFile }> {
    for (const name of readdirSync(folder).sort(compareText)) {
      const path = join(folder, name);
      const version = NOT_INPUT.test(name) || isOurs(path) ? undefined : versionOf(path);
      if (version) yield fileItem({ name, path, version });
    }
  }

  /** A file is taken once it has stayed the same from one look to the next, so that it is whole. */
  async function* arrivals(signal: AbortSignal): AsyncGenerator<Item> {
    const taken = new Map<string, string>();
    let before = new Map<string, string>();
    while (!signal.aborted) {
      const present = [...list()];
      for (const item of present) {
        const { name, version } = item.file;
        if (before.get(name) !== version || taken.get(name) === version || version.startsWith('0 ')) continue;
        taken.set(name, version);
        yield item;
      }
      before = new Map(present.map(({ file }) => [file.name, file.version]));
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    }
  }

  return { columns: ['file'], items: () => (watch ? arrivals(watch) : list()) };
}
