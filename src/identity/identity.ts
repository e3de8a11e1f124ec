// What a stored answer, result or consent is known by. It is made from what the user wrote and what the world
// answered, and never from Muster's wording or a plan's layout, so that those are free to change.
import { isObject } from '../core/json.ts';
import { compareText } from '../core/text.ts';
import { sha256 } from '../system/digest.ts';

/** Starts every identity. Those of 0.1.0 have no mark, and `release-0-1.ts` reads them. */
export const VERSION_MARK = '2:';

/** The order of an object's keys makes no difference. */
export function identityOf(value: unknown): string {
  const json = JSON.stringify(value, (_key, part: unknown) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part,
  );
  return VERSION_MARK + sha256(json);
}
