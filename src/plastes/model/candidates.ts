import type { Tool } from '../../core/tool.ts';
import { keyWords } from '../../tools/twins.ts';
import type { KnownAgent, PlastesContext } from '../context.ts';
import { bareName, mentions } from '../names.ts';

const MAX_TOOLS = 40;
const MAX_AGENTS = 10;

/** What a model is shown of the tools and agents that exist. Its size does not grow with the library's. */
export interface Candidates {
  tools: Tool[];
  agents: KnownAgent[];
}

type Sources = Pick<PlastesContext, 'tools' | 'searchTools' | 'agents'>;

/** The search matches each step of a request by itself, and puts the best for each first. */
async function candidateTools({ tools, searchTools }: Sources, text: string): Promise<Tool[]> {
  const offered = tools.filter(({ structural }) => !structural);
  if (offered.length <= MAX_TOOLS) return offered;
  return (await searchTools(text, MAX_TOOLS)).map(({ tool }) => tool);
}

function candidateAgents(agents: KnownAgent[], text: string): KnownAgent[] {
  const wanted = keyWords(text);
  // Nearly every request and name has this word.
  wanted.delete('agent');
  return agents
    .map((agent) => {
      const words = [...keyWords(`${agent.name} ${agent.description}`)];
      return { agent, shared: words.filter((word) => wanted.has(word)).length };
    })
    .filter(({ agent, shared }) => shared > 1 || mentions(text, bareName(agent.name)))
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MAX_AGENTS)
    .map(({ agent }) => agent);
}

export async function findCandidates(sources: Sources, text: string): Promise<Candidates> {
  return { tools: await candidateTools(sources, text), agents: candidateAgents(sources.agents, text) };
}
