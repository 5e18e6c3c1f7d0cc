import { describe, expect, test } from 'vitest';
import { setUp } from './recording-engine';

function withUser(rules) {
  const engine = setUp(`ACL SETUSER ann on >secret ${rules}`);
  return { ...engine, ann: engine.connect('AUTH ann secret') };
}

const NO_KEY = '-NOPERM No permissions to access a key';
const noCommand = (name) => `-NOPERM User ann has no permissions to run the '${name}' command`;

describe('logging in', () => {
  test('with requirepass, only the handshake works without the password', () => {
    const { call } = setUp('CONFIG SET requirepass secret').connect();
    expect(
      ['GET k', 'MULTI', 'HELLO 3', 'AUTH wrong', 'AUTH nobody secret'].map(
        (line) => call(line).split(' ')[0],
      ),
    ).toEqual([...Array(3).fill('-NOAUTH'), ...Array(2).fill('-WRONGPASS')]);
    expect([call('AUTH secret'), call('PING'), call('RESET')]).toEqual(['OK', 'PONG', 'RESET']);
    expect(call('PING')).toMatch(/^-NOAUTH/);
  });

  test.each([
    ['>other', 'OK'],
    ['<secret', '-WRONGPASS'],
    ['off', '-WRONGPASS'],
    ['resetpass', '-WRONGPASS'],
    ['resetpass #2bb80d537b1da3e38bd30361aa855686bde0eacd7162fef6a25fe97bf527a25b', 'OK'],
    ['nopass', 'OK'],
  ])('after %s, AUTH gives %s', (rules, reply) => {
    expect(withUser(rules).call('AUTH ann secret').split(' ')[0]).toBe(reply);
  });

  test('a client is closed when it loses its user, or a channel that it is subscribed to', () => {
    const { ann, call, connect } = withUser('+@all &a &b');
    const [onA, onB] = ['a', 'b'].map((channel) => connect('AUTH ann secret', `SUBSCRIBE ${channel}`));
    const closed = () => [ann, onA, onB].map(({ client }) => client.isClosed);
    call('ACL SETUSER ann resetchannels &a');
    expect(closed()).toEqual([false, false, true]);
    call('ACL DELUSER ann');
    expect(closed()).toEqual([true, true, true]);
  });
});

describe('rules', () => {
  test.each([
    ['~* +@read -get', 'STRLEN k', 'GET k'],
    ['~* +@all -@dangerous', 'DBSIZE', 'FLUSHALL'],
    ['+config|get', 'CONFIG GET hz', 'CONFIG SET hz 1'],
    ['+client -client|kill', 'CLIENT ID', 'CLIENT KILL ID 1'],
    ['+select|0', 'SELECT 0', 'SELECT 1'],
    ['+@all ~a*', 'MSET a1 b a2 b', 'MSET a1 b b b'],
    ['+@all %R~a %W~b', 'COPY a b', 'COPY b a'],
    ['+@all %W~a', 'SET a 1', 'SET a 1 GET'],
    ['+@all ~a', 'ZUNIONSTORE a 1 a', 'ZUNIONSTORE a 2 a b'],
    ['+@all ~a', 'XREAD STREAMS a 0', 'XREAD STREAMS a b 0 0'],
    ['+@all ~a', 'SORT a STORE a', 'SORT a STORE a STORE b'],
    ['+@all &a*', 'PUBLISH ab b', 'SPUBLISH b ab'],
    ['+@all &a*', 'PSUBSCRIBE a*', 'PSUBSCRIBE ab*'],
    ['+mget ~a (+mget ~b)', 'MGET b', 'MGET a b'],
    ['+ping -cluster -@array +readonly', 'PING', 'ECHO a'],
  ])('%s allows %s and not %s', (rules, allowed, denied) => {
    const { ann } = withUser(rules);
    expect(ann.call(denied)).toMatch(/^-NOPERM/);
    expect(ann.call(allowed)).not.toMatch(/^-/);
  });

  test.each(['%R~* %W~* ~a', '+@all -@admin +config|get &x (%R~k +get)', '+get +select|0 -get'])(
    '%s reads back as it is listed',
    (rules) => {
      const { call } = withUser(rules);
      const listed = /^user ann (.*) user default/.exec(call('ACL LIST'))[1];
      expect(call(`ACL SETUSER bob ${listed}`)).toBe('OK');
      expect(call('ACL GETUSER bob')).toBe(call('ACL GETUSER ann'));
    },
  );

  test.each(['+nothing', '+@nothing', '%X~a', '#abc', '(+get', '(on)', '<other'])(
    'with %s, SETUSER changes nothing',
    (rule) => {
      const { call } = withUser('+get');
      const before = call('ACL LIST');
      expect(call(`ACL SETUSER ann off ${rule}`)).toMatch(/^-ERR/);
      expect(call('ACL LIST')).toBe(before);
    },
  );

  test('hold in a transaction, even if they change after a command is queued', () => {
    const { ann, call } = withUser('+@all ~a ~b');
    expect(['MULTI', 'SET c 1', 'EXEC'].map(ann.call)).toEqual([
      'OK',
      NO_KEY,
      expect.stringMatching(/^-EXECABORT/),
    ]);
    for (const line of ['MULTI', 'SET a 1', 'SET b 1']) ann.call(line);
    call('ACL SETUSER ann resetkeys ~a');
    expect(ann.call('EXEC')).toMatch(/^OK -NOPERM ACLs rules changed/);
    expect(call('KEYS *')).toBe('a');
  });

  test('hold for a blocked command when it runs again', () => {
    const { ann, call } = withUser('+@all ~list');
    ann.call('BLPOP list 0');
    call('ACL SETUSER ann resetkeys');
    call('RPUSH list a');
    expect([ann.read(), call('LLEN list')]).toEqual([NO_KEY, '1']);
  });

  test('hold in scripts and functions, for keys that they have not declared', () => {
    const { ann, call } = withUser('+@all -del ~a');
    call([
      'FUNCTION',
      'LOAD',
      "#!lua name=lib\nredis.register_function('f', function() redis.call('set', 'b', 1) end)",
    ]);
    expect(ann.call('FCALL f 0')).toMatch(/ACL failure in script: No permissions to access a key/);
    expect(ann.call(['EVAL', "redis.call('del', 'a')", '0'])).toMatch(
      /no permissions to run the 'del' command/,
    );
    expect(ann.call(['EVAL', "return redis.acl_check_cmd('get', 'a')", '0'])).toBe('1');
    expect(call('DBSIZE')).toBe('0');
    expect(call('ACL LOG 1')).toMatch(/^count 1 reason command context lua object del username ann/);
  });
});

test('ACL LOG groups like refusals, and DRYRUN leaves none', () => {
  const { ann, call } = withUser('+get ~a');
  expect(['PING', 'GET b', 'PING'].map(ann.call)).toEqual([noCommand('ping'), NO_KEY, noCommand('ping')]);
  expect(call('ACL DRYRUN ann GET c')).toBe("User ann has no permissions to access the 'c' key");
  call('AUTH ann wrong');
  expect(call('ACL LOG').match(/count \d reason \w+ context \w+ object \w+/g)).toEqual([
    'count 1 reason auth context toplevel object AUTH',
    'count 2 reason command context toplevel object ping',
    'count 1 reason key context toplevel object b',
  ]);
  expect([call('ACL LOG RESET'), call('ACL LOG')]).toEqual(['OK', '']);
});
