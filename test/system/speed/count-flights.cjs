// Preloaded into a command. A flight is what it sends on a socket after hearing from it, so each costs a round trip.
const { writeFileSync } = require('node:fs');
const net = require('node:net');

const { connect } = net;
let flights = 0;
net.connect = (...args) => {
  const socket = connect(...args);
  const write = socket.write.bind(socket);
  let heard = -1;
  socket.write = (...chunk) => {
    if (socket.bytesRead !== heard) flights++;
    heard = socket.bytesRead;
    return write(...chunk);
  };
  return socket;
};
process.on('exit', () => writeFileSync('flights', String(flights)));
