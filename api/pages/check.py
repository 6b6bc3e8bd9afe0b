import hashlib, hmac, itertools, json, struct, sys
def sha(b): return hashlib.sha256(b).digest()
def lp(b): return struct.pack(">I", len(b)) + b
seal, *entries = json.load(open(sys.argv[1], "rb"))["entries"]
commitment, values, anchor, rolls = seal["commitment"], [b"", b""], b"", []
for e in entries:
    if e["kind"] == "contribution": values[e["seat"]] = bytes.fromhex(e["value"])
    if e["kind"] == "anchor": anchor = sha(bytes.fromhex(e["signature"]))
    if e["kind"] == "roll": rolls.append((e["n"], e["dice"]))
    if "seed" not in e: continue
    seed = bytes.fromhex(e["seed"])
    if sha(seed).hex() != commitment: sys.exit(f"entry {e['i']}: the seed does not open its commitment")
    binding = b"".join(map(lp, [b"rollbook/v1", seal["match"].encode(), b"%d" % seal["number"], *values, anchor]))
    for n, logged in rolls:
        blocks = (hmac.digest(seed, binding + struct.pack(">II", n, c), "sha256") for c in itertools.count())
        dice = list(itertools.islice((b % 6 + 1 for block in blocks for b in block if b < 252), 2))
        if dice != logged: sys.exit(f"roll {n} is logged as {logged}, but the seed gives {dice}")
        print(f"roll {n}: {dice[0]}-{dice[1]}")
    commitment, values, anchor, rolls = e.get("next"), [b"", b""], b"", []
if rolls: sys.exit("the seed is not shown yet, so these rolls cannot be checked")
