import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

const CREDENTIALS = "user:swordfish";

/** Starts an HTTP proxy that requires a password, and opens CONNECT tunnels to 127.0.0.1 only. */
export async function startProxy() {
  const sockets = new Set<Socket>();
  /** The protocol of each tunnel's first request. */
  const tunnels: ("http" | "websocket")[] = [];
  const server = createServer((_request, response) => response.writeHead(405).end());
  server.on("connect", ({ url, headers }, client: Socket) => {
    const { hostname, port } = new URL(`http://${url}`);
    const isAuthorized = headers["proxy-authorization"] === `Basic ${btoa(CREDENTIALS)}`;
    if (!isAuthorized || hostname !== "127.0.0.1") return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const target = connect(Number(port), hostname, () => {
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      client.once("data", (data) =>
        tunnels.push(/^upgrade: websocket/im.test(String(data)) ? "websocket" : "http"),
      );
      client.pipe(target).pipe(client);
    });
    for (const [socket, peer] of [
      [client, target],
      [target, client],
    ]) {
      sockets.add(socket);
      socket.on("error", () => peer.destroy()).on("close", () => peer.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const dropTunnels = () => sockets.forEach((socket) => socket.destroy());
  return {
    url: `http://${CREDENTIALS}@127.0.0.1:${(server.address() as AddressInfo).port}`,
    tunnels,
    dropTunnels,
    close() {
      dropTunnels();
      server.close();
    },
  };
}
