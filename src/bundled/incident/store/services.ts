import { detached } from '../collections.ts';

/** The subject of data that names no service. */
export const UNNAMED = 'application';

const MAX_SERVICES = 2000;
const MAX_SPELLINGS = 20_000;
const MAX_NAME_LENGTH = 120;

/** Kubernetes leaves vowels out of its random suffixes, which tells them from words. */
const RANDOM = '[bcdfghjklmnpqrstvwxz2456789]';
const DEPLOYMENT_POD = new RegExp(
  `-(?:${RANDOM}{6,10}|(?=[a-z]*\\d)[a-z\\d]{8,10}|[\\da-f]{5,10})-[a-z\\d]{5}$`,
);
const REPLICA = new RegExp(`(?:-${RANDOM}{5}|[-_.]\\d{1,3})$`);
const ADDRESS = /^\d+(\.\d+){3}$/;
// oxlint-disable-next-line no-control-regex
const CONTROLS = /\x1B\[[\d;]*m|[\x00-\x1F]/g;

/** Gives each service one name, whichever of its pods, containers or spellings a file uses. */
export class ServiceNames {
  readonly #byKey = new Map<string, string>();
  readonly #bySpelling = new Map<string, string>();
  readonly #byInstance = new Map<string, string>();

  /** The service that is called this. */
  named(name: string): string {
    const known = this.#bySpelling.get(name);
    if (known !== undefined) return known;
    const clean = name.replace(CONTROLS, '').normalize('NFKC').trim().replace(/\.$/, '');
    return this.#remember(this.#bySpelling, name, clean.replace(DEPLOYMENT_POD, ''));
  }

  /** The service that a pod, container or host belongs to. */
  ofInstance(instance: string): string {
    const known = this.#byInstance.get(instance);
    if (known !== undefined) return known;
    const host = instance.replace(/:\d+$/, '').replace(/^.*\//, '');
    const isWhole = ADDRESS.test(host) || DEPLOYMENT_POD.test(host) || this.find(host) !== undefined;
    return this.#remember(this.#byInstance, instance, this.named(isWhole ? host : host.replace(REPLICA, '')));
  }

  find(name: string): string | undefined {
    return this.#byKey.get(keyOf(name));
  }

  all(): string[] {
    return [...this.#byKey.values()];
  }

  /** The known services that a text names, as a word, a host or a part of a path. */
  mentionedIn(text: string): string[] {
    const found = (text.match(/[\p{L}\p{N}_-]+/gu) ?? []).map(
      (word) =>
        this.find(word) ??
        this.find(word.replace(DEPLOYMENT_POD, '')) ??
        this.find(word.replace(REPLICA, '')) ??
        this.find(word.replace(/[-_]?(service|svc|client)$/i, '')),
    );
    return [...new Set(found.filter((service) => service !== undefined))];
  }

  #remember(cache: Map<string, string>, spelling: string, name: string): string {
    const short = name.slice(0, MAX_NAME_LENGTH);
    let service = this.find(short);
    if (service === undefined) {
      service = this.#byKey.size < MAX_SERVICES ? detached(short) : 'other services';
      this.#byKey.set(keyOf(service), service);
    }
    if (cache.size === MAX_SPELLINGS) cache.clear();
    if (spelling.length <= 2 * MAX_NAME_LENGTH) cache.set(detached(spelling), service);
    return service;
  }
}

function keyOf(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '');
}
