// Preloaded into the conformance suite, whose servers would otherwise listen on every interface.
import dns from 'node:dns';
import { Server } from 'node:net';

const LOOPBACK = { address: '127.0.0.1', family: 4 };
const { listen } = Server.prototype;

Server.prototype.listen = function (port, ...rest) {
  // The suite reads its port right after `listen`. Given a host, Node binds only after a look-up, so that is
  // answered at once.
  const { lookup } = dns;
  dns.lookup = (_host, _options, done) => done(null, [LOOPBACK]);
  try {
    return listen.call(this, port, LOOPBACK.address, ...rest.filter((value) => typeof value === 'function'));
  } finally {
    dns.lookup = lookup;
  }
};
