// Compiles packages/*/assembly/, which is AssemblyScript, to WebAssembly as text. That reaches any bundler or runtime
// with no file to load, and an install compiles nothing. With --check it fails if one is out of date.

import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import asc from 'assemblyscript/asc';

const MODULES = [
  {
    source: 'bytes/assembly/bit-kernels.ts',
    output: 'bytes/src/bit-kernels.generated.ts',
    // All that it needs: growing detaches a buffer, after which V8 checks every typed array of the process for that.
    flags: '--enable simd --initialMemory 6',
  },
  {
    source: 'lua/assembly/index.ts',
    output: 'lua/scripts/assembly.generated.mjs',
    // It goes inside the Lua VM. Its data lies above the VM's, at the far end of the C stack's 4 MB.
    flags: '--importMemory --importTable --memoryBase 32768 --use abort=',
  },
  {
    source: 'vector-set/assembly/kernels.ts',
    output: 'vector-set/src/kernels.generated.ts',
    flags: '--enable simd --importMemory --noExportMemory',
  },
];
const isCheck = process.argv.includes('--check');

async function compile(source, flags) {
  let binary;
  const options = `--optimizeLevel 3 --runtime stub --noAssert --outFile module ${flags}`.split(' ');
  const { error, stderr } = await asc.main([source, ...options], {
    writeFile(_, bytes) {
      binary = bytes;
    },
  });
  if (error) throw new Error(`packages/${source} does not compile:\n${stderr}`);
  return Buffer.from(binary);
}

process.chdir(fileURLToPath(new URL('../packages', import.meta.url)));
for (const { source, output, flags } of MODULES) {
  const text = `// Written by \`npm run assembly\` from ${source.replace(/^[\w-]+\//, '')}.

export const WASM_BASE64${output.endsWith('.ts') ? ': string' : ''} =
  '${(await compile(source, flags)).toString('base64')}';
`;
  if (!isCheck) writeFileSync(output, text);
  else if (readFileSync(output, 'utf8') !== text)
    throw new Error(`packages/${output} is out of date: run \`npm run assembly\``);
}
