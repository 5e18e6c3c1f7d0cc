import { openEngine } from 'russet';

const [player, points = '1'] = process.argv.slice(2);
const db = await openEngine({ dir: 'data' });

try {
  // It is in the file when call() returns.
  if (player) db.call('ZINCRBY', 'scores', points, player);

  for (const name of db.call('ZRANGE', 'scores', 0, 9, 'REV'))
    console.log(name, db.call('ZSCORE', 'scores', name));
} finally {
  await db.close();
}
