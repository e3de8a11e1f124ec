// A pager tells of one incident many times: on a timer, when its group grows or shrinks, and after a lost answer.
import type { AlertNotice } from '../../core/alert-notice.ts';
import { isObject } from '../../core/json.ts';
import { compareText } from '../../core/text.ts';
import { shortSha256 } from '../../system/digest.ts';
import type { Intake } from '../trigger.ts';

const FORMAT = 1;
const MAX_EPISODES = 500;
const MAX_ALERTS_A_GROUP = 50;

/** A group for as long as any of its alerts goes on firing. */
interface Episode {
  group: string;
  key: string;
  alerts: string[];
}

function episodesIn(cursor: unknown): Episode[] {
  return isObject(cursor) && cursor.format === FORMAT ? (cursor.episodes as Episode[]) : [];
}

/** Gives a function from a notice with firing alerts to the key of their run. It outlasts a restart. */
export function episodeKeys(intake: Intake): (notice: AlertNotice) => Promise<string> {
  async function keyOf(notice: AlertNotice): Promise<string> {
    const group = shortSha256(notice.group);
    const byAge = notice.alerts.toSorted(
      (a, b) => Date.parse(a.startsAt) - Date.parse(b.startsAt) || compareText(a.id, b.id),
    );
    const alerts = byAge.filter(({ isFiring }) => isFiring).map(({ id }) => shortSha256(id));
    const episodes = episodesIn(await intake.readCursor());
    const known = episodes.find((one) => one.group === group && one.alerts.some((id) => alerts.includes(id)));
    // The oldest alert names it, so that a late repeat of the first notice finds its run whatever is remembered.
    const key = known?.key ?? `alert ${group} ${alerts[0]}`;
    const others = episodes.filter((one) => one.key !== key).slice(1 - MAX_EPISODES);
    const remembered = [...new Set([...alerts, ...(known?.alerts ?? [])])].slice(0, MAX_ALERTS_A_GROUP);
    await intake.writeCursor({ format: FORMAT, episodes: [...others, { group, key, alerts: remembered }] });
    return key;
  }

  // In turn, since the members of a cluster may each send the notice at once.
  let last: Promise<unknown> = Promise.resolve();
  return (notice) => {
    const key = last.then(() => keyOf(notice));
    last = key.catch(() => {});
    return key;
  };
}
