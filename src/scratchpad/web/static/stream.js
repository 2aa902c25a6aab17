// A worker that holds one event stream for all tabs, since a browser opens only six connections to a host.

const RETRY_MS = 1000;
const tabs = new BroadcastChannel(self.name);
let cursor = null;

function tell(latest) {
  cursor = latest;
  tabs.postMessage({ cursor });
}

function listen() {
  const events = new EventSource("/events");
  events.onmessage = ({ data }) => tell(data);
  // The browser's own retry gives up for good at an answer such as 401 or 502.
  events.onerror = () => {
    events.close();
    tell(null);
    setTimeout(listen, RETRY_MS);
  };
}

self.onconnect = () => cursor && tell(cursor);
listen();
