// What `npm start` runs: a write lands on the wrong twin, the report finds it, and the next one is stopped.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { startAgent } from '../scripted-agent.mjs';
import { addPage, ordinaryWork, writeTwinSites } from '../twin-sites.mjs';
import { inScratchHome, say } from './stage.mjs';

const upTo = (text) => (page) => `${page.slice(0, page.indexOf(text)).trimEnd()}\n…`;

await inScratchHome(async ({ cwd, env, run }) => {
  say('An agent has two real filesystem servers, site-staging and site-prod.');
  console.log('# A script plays the agent, in a scratch home that is removed afterwards.');
  writeTwinSites(cwd);
  run('install --yes', { pick: (text) => `…\n${/^Wrapped.*?Code\./m.exec(text)[0]}` });

  const agent = await startAgent({ cwd, env });
  try {
    for (const step of ordinaryWork) await agent.request(...step);
    say('After three ordinary calls, the agent picks the wrong twin. Nothing fails.');
    console.log(await agent.request(...addPage('sale', 'site-prod')));

    say('The report finds the write, and lists it for cleaning up.');
    run('report', { pick: upTo('\nServer ') });
    run('calls --writes --verdict suspect', { pick: upTo('\n•') });

    say('One command protects the server.');
    run('rules protect site-prod', { pick: upTo('It holds') });

    say('The next wrong write is stopped, and the right one goes through.');
    console.log(await agent.request(...addPage('pricing', 'site-prod')));
    console.log(`\n${await agent.request(...addPage('pricing', 'site-staging'))}`);
  } finally {
    await agent.close();
  }

  console.log('\n$ ls site-staging site-prod');
  for (const site of ['site-staging', 'site-prod'])
    console.log(`${site}: ${readdirSync(join(cwd, site)).join('  ')}`);
  say('To try it on your own agent, see docs/guides/first-five-minutes.md.');
});
