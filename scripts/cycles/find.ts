import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';

/** From a file or folder to its siblings, each with one import that leads there. */
type Graph = Map<string, Map<string, string>>;

/** The project's own files that a file loads before it runs. */
function importsOf(file: string): string[] {
  const { statements } = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);
  return statements.flatMap((statement) => {
    const isImport = ts.isImportDeclaration(statement) && !statement.importClause?.isTypeOnly;
    const isExport = ts.isExportDeclaration(statement) && !statement.isTypeOnly;
    const name =
      isImport || isExport ? (statement.moduleSpecifier as ts.StringLiteral | undefined)?.text : '';
    if (!name?.startsWith('.')) return [];
    const path = join(dirname(file), name);
    return [`${path}.ts`, join(path, 'index.ts')].find(existsSync) ?? [];
  });
}

/** An import links the two siblings at which its paths part. So a cycle of files shows too, at some level. */
function graphOf(root: string): Graph {
  const graph: Graph = new Map();
  for (const name of readdirSync(root, { recursive: true, encoding: 'utf8' })) {
    for (const imported of name.endsWith('.ts') ? importsOf(join(root, name)) : []) {
      const [from, to] = [name, relative(root, imported)].map((path) => path.split(sep));
      const depth = from.findIndex((part, i) => part !== to[i]) + 1;
      const [source, target] = [from, to].map((parts) => parts.slice(0, depth).join('/'));
      graph.set(
        source,
        (graph.get(source) ?? new Map()).set(target, `${from.join('/')} imports ${to.join('/')}`),
      );
    }
  }
  return graph;
}

/** Cycles between the files or the folders under `root`, each as the imports that make it. Types do not count. */
export function findCycles(root: string): string[][] {
  const graph = graphOf(root);
  const cycles: string[][] = [];
  const done = new Set<string>();
  const visit = (node: string, path: string[], steps: string[]): void => {
    if (path.includes(node)) cycles.push(steps.slice(path.indexOf(node)));
    if (path.includes(node) || done.has(node)) return;
    for (const [next, step] of graph.get(node) ?? []) visit(next, [...path, node], [...steps, step]);
    done.add(node);
  };
  for (const node of graph.keys()) visit(node, [], []);
  return cycles;
}
