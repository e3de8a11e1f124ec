// Gives each input of an operation a parameter, and a placeholder at its place in the request.
import { MusterError } from '../../core/errors.ts';
import type { JsonSchema } from '../../core/json.ts';
import { safeName } from '../mcp/names.ts';
import { parametersOf } from '../calling/template.ts';
import type { Follow, Located } from './openapi-refs.ts';
import { listOf, mapOf, textOf, toJsonSchema } from './openapi-schema.ts';

/** Placeholders by the names that the API uses. */
type Placeholders = Record<string, string>;

export interface Inputs {
  parameters: JsonSchema;
  path: Placeholders;
  query: Placeholders;
  headers: Placeholders;
  body?: string | Placeholders;
}

const FORM = 'application/x-www-form-urlencoded';
const MAX_PARAMETERS = 500;
/** In order of preference. */
const BODY_TYPES = [
  /^application\/([\w.-]+\+)?json\b/,
  /^application\/x-www-form-urlencoded\b/,
  /^(text\/\w+|application\/xml)\b/,
];
/** OpenAPI says that parameters of these names are to be ignored. */
const RESERVED_HEADERS = /^(accept|content-type|authorization)$/i;

/** With no prototype, so that `constructor` is a name like any other. */
const noPlaceholders = (): Placeholders => Object.create(null) as Placeholders;

class InputsBuilder {
  readonly inputs: Omit<Inputs, 'parameters'> = {
    path: noPlaceholders(),
    query: noPlaceholders(),
    headers: noPlaceholders(),
  };
  private readonly properties = new Map<string, JsonSchema>();
  private readonly required: string[] = [];

  constructor(private readonly follow: Follow) {}

  /** Declares a parameter, and gives its placeholder. */
  declare(wanted: string, place: string, schema: JsonSchema, isRequired: boolean): string {
    if (this.properties.size === MAX_PARAMETERS)
      throw new MusterError('invalid_file', `it has more than ${MAX_PARAMETERS} parameters`);
    const plain = wanted.replace(/[^\w-]+/g, '_').replace(/^_|_$/g, '');
    const name = safeName(this.properties.has(plain) ? `${place}_${plain}` : plain, this.properties);
    this.properties.set(name, schema);
    if (isRequired) this.required.push(name);
    return `{${name}}`;
  }

  private declareFields(
    schema: JsonSchema,
    place: string,
    isRequired: boolean,
    keyOf: (field: string) => string = String,
  ): Placeholders {
    const required = isRequired ? listOf(schema.required) : [];
    return Object.fromEntries(
      Object.entries(parametersOf(schema)).map(([field, property]) => [
        keyOf(field),
        this.declare(keyOf(field), place, property, required.includes(field)),
      ]),
    );
  }

  addParameter({ node, origin }: Located): void {
    const name = textOf(node.name);
    const place = textOf(node.in);
    const isRequired = node.required === true || place === 'path';
    if (place === 'body') return this.addContent('application/json', { node, origin }, isRequired);
    if (node.type === 'file') throw new MusterError('invalid_file', 'it uploads a file');
    if (place === 'header' && RESERVED_HEADERS.test(name)) return;

    // In Swagger 2 a parameter is its own schema.
    let schema = toJsonSchema(node.schema ?? node, origin, this.follow);
    if (textOf(node.description))
      schema = { ...schema, ...toJsonSchema({ description: node.description }, origin, this.follow) };
    const repeats = node.schema
      ? place === 'query' && node.explode !== false
      : node.collectionFormat === 'multi';
    if (schema.type === 'array' && !repeats) {
      schema = {
        type: 'string',
        description: `${textOf(schema.description)} Separate values with commas.`.trim(),
      };
    }
    const { inputs } = this;
    if (place === 'query' && schema.properties) {
      const keyOf = (field: string): string => (node.style === 'deepObject' ? `${name}[${field}]` : field);
      Object.assign(inputs.query, this.declareFields(schema, place, isRequired, keyOf));
    } else if (place === 'formData') {
      inputs.headers['Content-Type'] = FORM;
      inputs.body = {
        ...(mapOf(inputs.body) as Placeholders),
        [name]: this.declare(name, place, schema, isRequired),
      };
    } else if (place === 'cookie') {
      if (isRequired) throw new MusterError('invalid_file', `it needs the cookie ${name}`);
    } else {
      const placeholders =
        place === 'path' ? inputs.path : place === 'header' ? inputs.headers : inputs.query;
      placeholders[name] = this.declare(name, place, schema, isRequired);
    }
  }

  addBody({ node, origin }: Located): void {
    const content = Object.entries(mapOf(node.content));
    for (const pattern of BODY_TYPES) {
      for (const [offered, media] of content) {
        const type = pattern.exec(offered.replace('*/*', 'application/json'))?.[0];
        if (type) return this.addContent(type, { node: mapOf(media), origin }, node.required === true);
      }
    }
    if (content[0]) throw new MusterError('invalid_file', `its body is ${content[0][0]}`);
  }

  /** The fields of a plain object become parameters of their own, which models fill more reliably. */
  private addContent(type: string, { node, origin }: Located, isRequired: boolean): void {
    const isText = !type.endsWith('json') && type !== FORM;
    const schema = isText
      ? { type: 'string', description: `The body, as ${type}.` }
      : toJsonSchema(node.schema, origin, this.follow);
    const isPlain = schema.properties && !schema.anyOf && !schema.additionalProperties;
    this.inputs.headers['Content-Type'] = type;
    this.inputs.body = isPlain
      ? this.declareFields(schema, 'body', isRequired)
      : this.declare('body', 'request', schema, isRequired);
  }

  finish(): Inputs {
    const { required } = this;
    const properties = Object.fromEntries(this.properties);
    return {
      ...this.inputs,
      parameters: { type: 'object', properties, ...(required.length > 0 && { required }) },
    };
  }
}

/** Throws, with the reason, for an operation that an HTTP tool cannot perform. */
export function inputsOf(path: string, item: Located, operation: Located, follow: Follow): Inputs {
  const builder = new InputsBuilder(follow);
  const declared = [item, operation].flatMap(({ node, origin }) =>
    listOf(node.parameters).map((parameter) => follow(parameter, origin)),
  );
  // An operation's own parameter replaces the path's of the same name and place.
  const distinct = new Map(
    declared.map((parameter) => [JSON.stringify([parameter.node.in, parameter.node.name]), parameter]),
  );
  for (const parameter of distinct.values()) builder.addParameter(parameter);
  for (const [, name = ''] of path.matchAll(/\{([^{}]+)\}/g)) {
    builder.inputs.path[name] ??= builder.declare(name, 'path', { type: 'string' }, true);
  }
  builder.addBody(follow(operation.node.requestBody, operation.origin));
  return builder.finish();
}
