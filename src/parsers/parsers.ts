// Temporal's sandbox runs these too, so none of them may need Node.
import { stemmer } from 'stemmer';
import type { Parsers } from '../core/parsers.ts';
import { fieldValues } from './fields.ts';
import { schemaProblems } from './json-schema.ts';

export const PARSERS: Parsers = { fieldValues, schemaProblems, stem: stemmer };
