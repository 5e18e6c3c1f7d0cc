import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const IN_A_PACKAGE = /^(.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+))[\\/].*\.[cm]?js$/;

/**
 * Gives each bundled file of another package its licence, as a comment that esbuild and later bundlers keep.
 */
export const keepNotices = {
  name: 'keep-notices',
  setup({ onLoad }) {
    onLoad({ filter: IN_A_PACKAGE }, ({ path }) => {
      const [, folder, name] = IN_A_PACKAGE.exec(path);
      // One curly quote would make V8 hold and scan the whole bundle at two bytes a character.
      const licence = readFileSync(join(folder, 'LICENSE'), 'utf8').replace(/[“”]/g, '"');
      return { contents: `/*! ${name}\n\n${licence.trim()} */\n${readFileSync(path, 'utf8')}` };
    });
  },
};
