/**
 * Yields the messages of a feed of server-sent events, as many at once as have gathered.
 * It ends at the first error, where EventSource by itself would retry only some.
 */
export async function* feed(url: string): AsyncGenerator<string[]> {
  const source = new EventSource(url);
  const gathered: string[] = [];
  let ended = false;
  let wake = () => {};
  source.onmessage = ({ data }) => {
    gathered.push(data);
    wake();
  };
  source.onerror = () => {
    ended = true;
    source.close();
    wake();
  };
  try {
    while (!ended || gathered.length > 0) {
      if (gathered.length > 0) yield gathered.splice(0);
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    source.close();
  }
}
