// npm builds a git dependency by running `prepare`. pnpm runs it on every install of the workspace, which needs no
// bundle, and runs `prepack` when it does need one.
import { execSync } from 'node:child_process';

if (!process.env.npm_config_user_agent?.startsWith('pnpm/'))
  execSync('npm run prepack', { stdio: 'inherit' });
