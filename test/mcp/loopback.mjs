// Preloaded into a reference server, which would bind every interface. It reports the port to the parent.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function (port, ready) {
  this.once('listening', () => process.send(this.address().port));
  return listen.call(this, Number(port), '127.0.0.1', ready);
};
