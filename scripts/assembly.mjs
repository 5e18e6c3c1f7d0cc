// Compiles each packages/P/assembly/NAME.ts, which is AssemblyScript, to packages/P/src/NAME.generated.ts: WebAssembly
// as text, which reaches any bundler or runtime with no file to load. With --check it fails if one is out of date.

import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';

const OPTIONS = { optimizeLevel: 3, enable: ['simd'], runtime: 'stub', noAssert: true, initialMemory: 1 };
const isCheck = process.argv.includes('--check');

process.chdir(fileURLToPath(new URL('../packages', import.meta.url)));
for (const name of readdirSync('.').filter((each) => existsSync(`${each}/assembly`))) {
  for (const file of readdirSync(`${name}/assembly`)) {
    const { error, stderr, binary } = await asc.compileString(
      readFileSync(`${name}/assembly/${file}`, 'utf8'),
      OPTIONS,
    );
    if (error) throw new Error(`${name}/assembly/${file} does not compile:\n${stderr}`);
    const path = `${name}/src/${basename(file, '.ts')}.generated.ts`;
    const text = `// Written by \`npm run assembly\` from assembly/${file}.

export const WASM_BASE64: string =
  '${Buffer.from(binary).toString('base64')}';
`;
    if (!isCheck) writeFileSync(path, text);
    else if (readFileSync(path, 'utf8') !== text)
      throw new Error(`packages/${path} is out of date: run \`npm run assembly\``);
  }
}
