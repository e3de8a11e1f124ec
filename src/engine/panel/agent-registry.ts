import { MusterError } from '../../core/errors.ts';

interface Named {
  readonly name: string;
}

/** The second form lets an object literal bring more than its name. */
type AnyAgent = Named | (Named & Record<string, unknown>);

/** A roster: agents by name, in order of registration. It runs, validates and stores nothing. */
export class AgentRegistry<Agent extends Named = AnyAgent> {
  readonly #agents = new Map<string, Agent>();

  /** Throws on a name that is taken, and keeps the first. */
  register(agent: Agent): void {
    if (this.#agents.has(agent.name)) {
      throw new MusterError('duplicate_agent', `Agent '${agent.name}' is already registered.`, {
        hint: 'Give each agent a name of its own.',
      });
    }
    this.#agents.set(agent.name, agent);
  }

  getByName(name: string): Agent | undefined {
    return this.#agents.get(name);
  }

  /** A copy, which the caller may change. */
  getAll(): Agent[] {
    return [...this.#agents.values()];
  }

  get size(): number {
    return this.#agents.size;
  }

  [Symbol.iterator](): IterableIterator<Agent> {
    return this.#agents.values();
  }
}
