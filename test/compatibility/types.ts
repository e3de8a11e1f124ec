// Spells out a module's exports through the compiler, one line for each thing that a path may hold. So a wider
// type adds lines, and a narrower one loses some. A name that is not exported never appears, and may change.
import { join } from 'node:path';
import type { ParameterDeclaration } from 'typescript/ast';
import {
  API,
  SignatureKind,
  SymbolFlags,
  type Checker,
  type Signature,
  type Symbol,
  type Type,
} from 'typescript/sync';
import { packageRoot } from '../../src/system/package.ts';

const isForeign = (symbol?: Symbol) =>
  symbol?.declarations.some(({ path }) => path.includes('node_modules')) ?? false;

const alternativesOf = (type: Type): readonly Type[] => (type.isUnionType() ? type.getTypes() : [type]);

/** `named` are the types at which a description stops. `above` are those that it is inside. */
function describer(checker: Checker, named: Map<string, Type>) {
  function* call(signature: Signature, path: string, above: Type[]): Generator<string> {
    for (const [index, parameter] of signature.getParameters().entries()) {
      const place = `${path}(${index + 1})`;
      if (checker.isOptionalParameter(parameter.valueDeclaration!.resolve() as ParameterDeclaration))
        yield `${place}: undefined`;
      yield* lines(checker.getTypeOfSymbol(parameter), place, above);
    }
    yield* lines(checker.getReturnTypeOfSignature(signature), `${path}()`, above);
  }

  function* members(type: Type, path: string, above: Type[]): Generator<string> {
    const tag = checker.getTypeOfPropertyOfType(type, 'type');
    const owner = tag?.isStringLiteralType() ? `${path}<${tag.value}>` : path;
    for (const member of checker.getPropertiesOfType(type)) {
      if (isForeign(member) || /^(__)?#|^prototype$/.test(member.name)) continue;
      const name = member.name.replace(/^__@(\w+)@\d+$/, '[Symbol.$1]');
      yield* lines(checker.getTypeOfSymbol(member), `${owner}.${name}`, above);
    }
    for (const { valueType } of checker.getIndexInfosOfType(type))
      yield* lines(valueType, `${path}.*`, above);
    for (const signature of checker.getSignaturesOfType(type, SignatureKind.Call))
      yield* call(signature, path, above);
    for (const signature of checker.getSignaturesOfType(type, SignatureKind.Construct))
      yield* call(signature, `${path}.constructor`, above);
  }

  function* alternative(type: Type, path: string, above: Type[]): Generator<string> {
    const symbol = type.getSymbol();
    const inside = [...above, type];
    if (above.includes(type)) {
      yield `${path}: (as above)`;
    } else if (type.isTypeReference() && (symbol?.name === 'Promise' || checker.isArrayLikeType(type))) {
      const step = symbol?.name === 'Promise' ? '.then' : '[]';
      for (const item of checker.getTypeArguments(type)) yield* lines(item, path + step, inside);
    } else if (
      type.isIntersectionType() ||
      type.isMappedType() ||
      (type.isObjectType() && !isForeign(symbol))
    ) {
      yield* members(type, path, inside);
    } else {
      yield `${path}: ${checker.typeToString(type)}`;
    }
  }

  function* lines(type: Type, path: string, above: Type[] = []): Generator<string> {
    const alias = type.getAliasSymbol()?.name ?? '';
    if (above.length > 0 && named.has(alias)) return yield `${path}: ${alias}`;
    const left = new Set(alternativesOf(type));
    for (const [name, known] of above.length > 0 ? named : []) {
      if (!alternativesOf(known).every((part) => left.has(part))) continue;
      for (const part of alternativesOf(known)) left.delete(part);
      yield `${path}: ${name}`;
    }
    for (const part of left) yield* alternative(part, path, above);
  }

  return lines;
}

export function describeExports(module: string): string[] {
  const root = packageRoot();
  const api = new API({ cwd: root });
  try {
    const [{ checker }] = api.createSnapshot({ openProjects: [join(root, 'tsconfig.json')] }).getProjects();
    const types = new Map<string, Type>();
    const values = new Map<string, Type>();
    for (const each of checker.getExportsOfModule(checker.getSymbolOfSourceFile(join(root, module))!)) {
      const symbol = each.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each;
      if (symbol.flags & SymbolFlags.Type) types.set(each.name, checker.getDeclaredTypeOfSymbol(symbol));
      if (symbol.flags & SymbolFlags.Value) values.set(each.name, checker.getTypeOfSymbol(symbol));
    }
    const lines = describer(checker, new Map([...types, ['boolean', checker.getBooleanType()]]));
    return [
      ...[...types].flatMap(([name, type]) => [`${name} is a type`, ...lines(type, name)]),
      ...[...values].flatMap(([name, type]) => [`${name} is a value`, ...lines(type, name)]),
    ];
  } finally {
    api.close();
  }
}
