import { MusterError } from '../../core/errors.ts';
import type { Attachment } from '../../core/input.ts';
import type { JsonObject } from '../../core/json.ts';
import { clip, plural } from '../../core/text.ts';
import type { ToolContext, ToolRunner } from '../../core/tool.ts';
import { givenFiles } from '../../tools/builtin/given-files.ts';
import { readablePath } from '../../tools/builtin/paths.ts';
import { bestFirst, createWordRanker, wordsOf } from '../../tools/search/word-rank.ts';
import { pagesOf } from './pages.ts';

/** Passages overlap by half, so that no sentence is only ever seen cut in two. */
const PASSAGE_WORDS = 100;
const MAX_PAGES_SHOWN = 5;
/** A rough stem that, unlike the English one, also joins the inflections of other languages. */
const PREFIX_LENGTH = 6;

interface Pdf {
  name: string;
  pages: string[];
}

interface Passage {
  /** The page, as the answer is to cite it. */
  place: string;
  text: string;
}

function filesFor({ file, input }: JsonObject, context: ToolContext): Attachment[] {
  if (typeof file === 'string' && file !== '') return [{ name: file, path: readablePath(file, context) }];
  const files = givenFiles('%PDF-', typeof input === 'string' ? input : '', context);
  if (files.length > 0) return files;
  throw new MusterError('invalid_input', 'No PDF is given.', {
    remedy: { action: 'attach_file', note: 'Attach a PDF.' },
  });
}

async function open(args: JsonObject, context: ToolContext): Promise<Pdf[]> {
  const pdfs: Pdf[] = [];
  for (const file of filesFor(args, context))
    pdfs.push({ name: file.name, pages: await pagesOf(file, context.signal) });
  return pdfs;
}

function describe({ name, pages }: Pdf): string {
  const blank = pages.filter((text) => text === '').length;
  if (blank === pages.length) {
    return `${name} has no text layer: it holds only images, so it cannot be searched. Run it through OCR first, for example with ocrmypdf.`;
  }
  return `${name} has ${plural(pages.length, 'page')}${blank > 0 ? `, ${blank} of them with no text to search` : ''}.`;
}

function passagesOf({ name, pages }: Pdf, withName: boolean): Passage[] {
  return pages.flatMap((text, index) => {
    const words = text.match(/\S{1,40}\s?/g) ?? [];
    const step = PASSAGE_WORDS / 2;
    const count = words.length === 0 ? 0 : Math.max(1, Math.ceil(words.length / step) - 1);
    return Array.from({ length: count }, (_, part) => ({
      place: `${withName ? `${name}, ` : ''}page ${index + 1}`,
      text: words
        .slice(part * step, part * step + PASSAGE_WORDS)
        .join('')
        .trim(),
    }));
  });
}

/** A document seldom holds these, so in a question they would count as rare and telling. */
const QUESTION_WORDS =
  /(?<!\p{L})(how|why|where|does|did|do|many|much|should|wie|wo|wann|warum|wer|wird|welche[mnrs]?|comment|pourquoi|où|quand|quel(le)?s?|cómo|qué|dónde|cuándo|cuál(es)?)(?!\p{L})/giu;

function termsOf(text: string, known?: Map<string, string[]>): string[] {
  return wordsOf(text, known).flatMap((word) => [word, `${word.slice(0, PREFIX_LENGTH)}*`]);
}

/** The best passage of each of the best pages. */
function bestPassages(passages: Passage[], question: string): Passage[] {
  const known = new Map<string, string[]>();
  const scores = createWordRanker(passages.map(({ text }) => termsOf(text, known)))(
    termsOf(question.replace(QUESTION_WORDS, ' ')),
  );
  const byPage = new Map<string, Passage>();
  for (const passage of bestFirst(scores).flatMap((index) => passages[index] ?? [])) {
    if (byPage.size < MAX_PAGES_SHOWN && !byPage.has(passage.place)) byPage.set(passage.place, passage);
  }
  return [...byPage.values()];
}

export const searchPdf: ToolRunner = async (args, context) => {
  const pdfs = await open(args, context);
  const passages = pdfs.flatMap((pdf) => passagesOf(pdf, pdfs.length > 1));
  const best = bestPassages(passages, String(args.input));
  const shown = (best.length > 0 ? best : passages.slice(0, 1)).map(
    // The page stands at the end too, where a small model that has just copied from the passage finds it.
    ({ place, text }) => `[${place}] ${text} (${place})`,
  );
  const lead = best.length > 0 ? 'The best passages, best first:' : 'No passage has those words. It begins:';
  return [pdfs.map(describe).join('\n'), ...(shown.length > 0 ? [lead, ...shown] : [])].join('\n\n');
};

export const readPdfPages: ToolRunner = async (args, context) => {
  const [pdf, another] = await open(args, context);
  if (!pdf || another) throw new MusterError('invalid_input', 'Several PDFs are attached, so name the file.');
  return (args.pages as number[])
    .map((number) => `[page ${number}] ${clip(pdf.pages[number - 1] || `No text. ${describe(pdf)}`, 9000)}`)
    .join('\n\n');
};
