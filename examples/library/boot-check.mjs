import { assertNoCollisions } from 'mcp-attrib';

await assertNoCollisions({ github: ['create_issue', 'get_me'], linear: ['create_issue', 'list_teams'] });
