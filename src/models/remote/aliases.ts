const MAX_LENGTH = 64;

/** Each name that a provider would refuse, with the name that stands in for it. */
export type Aliases = Map<string, string>;

/** An alias is letters, digits, `_` and `-`, starts with a letter or `_`, and is none of the other names. */
export function aliasesOf(given: Iterable<string>, accepted: RegExp): Aliases {
  const names = new Set(given);
  const aliases: Aliases = new Map();
  for (const name of [...names].filter((each) => !accepted.test(each))) {
    const stem = name.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_');
    let alias = stem.slice(0, MAX_LENGTH);
    for (let count = 2; names.has(alias); count++) {
      alias = `${stem.slice(0, MAX_LENGTH - `_${count}`.length)}_${count}`;
    }
    names.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

export function reversed(aliases: Aliases): Aliases {
  return new Map(Array.from(aliases, ([name, alias]) => [alias, name]));
}
