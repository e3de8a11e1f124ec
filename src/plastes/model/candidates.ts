import type { Tool } from '../../core/tool.ts';
import type { KnownAgent, PlastesContext } from '../context.ts';
import { keyWords } from '../twins.ts';

const MAX_TOOLS = 40;
const MAX_AGENTS = 10;
const MAX_CLAUSES = 20;
const TOOLS_PER_CLAUSE = 10;
const CLAUSE_END = /[.;:!?,](?:\s+|$)|\n|\s(?:and|then)\s/i;

/** What a model is shown of the tools and agents that exist. Its size does not grow with the library's. */
export interface Candidates {
  tools: Tool[];
  agents: KnownAgent[];
}

type Sources = Pick<PlastesContext, 'tools' | 'searchTools' | 'agents'>;

/** Every clause's best tool comes before any clause's second best, so a long request starves none of its steps. */
async function candidateTools({ tools, searchTools }: Sources, text: string): Promise<Tool[]> {
  if (tools.length <= MAX_TOOLS) return tools;
  const clauses = text.split(CLAUSE_END).filter((clause) => clause.trim() !== '');
  const ranked: { tool: Tool; rank: number }[] = [];
  for (const query of new Set([text, ...clauses.slice(0, MAX_CLAUSES)])) {
    const hits = await searchTools(query, TOOLS_PER_CLAUSE);
    ranked.push(...hits.map(({ tool }, rank) => ({ tool, rank })));
  }
  const byName = new Map(ranked.sort((a, b) => a.rank - b.rank).map(({ tool }) => [tool.name, tool]));
  return [...byName.values()].slice(0, MAX_TOOLS);
}

function candidateAgents(agents: KnownAgent[], text: string): KnownAgent[] {
  const wanted = keyWords(text);
  return agents
    .map((agent) => {
      const words = [...keyWords(`${agent.name} ${agent.description}`)];
      return { agent, shared: words.filter((word) => wanted.has(word)).length };
    })
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MAX_AGENTS)
    .map(({ agent }) => agent);
}

export async function findCandidates(sources: Sources, text: string): Promise<Candidates> {
  return { tools: await candidateTools(sources, text), agents: candidateAgents(sources.agents, text) };
}
