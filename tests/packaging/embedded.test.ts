import { expect, test } from 'vitest';
import { Project } from './project';

test('the example store keeps its data from run to run, in files that the server opens', async () => {
  const project = Project.withRusset({ from: 'examples/store' });
  await project.run('node', 'scores.js', 'ada', '3');
  await project.run('node', 'scores.js', 'lin', '5');
  project.write(
    'serve.cjs',
    `require('russet').startServer({ dir: 'data' }).then((server) => {
      server.engine.call('ZINCRBY', 'scores', 1, 'lin');
      return server.close();
    });`,
  );
  await project.run('node', 'serve.cjs');
  expect(await project.run('node', 'scores.js', 'ada', '4')).toBe('ada 7\nlin 6');
});
