package io.weft.it.fuzz;

import io.weft.core.codec.Encoder;
import io.weft.node.broker.SimulatedBroker;
import io.weft.node.journal.Disk;
import io.weft.node.journal.Forgery;
import io.weft.node.journal.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Whatever is in a journal's files, a node refuses them with a reason, or starts. The first byte
 * says which file the rest is, and whether its checksums are to be put right.
 */
final class JournalTarget implements Target {
  private final Map<String, byte[]> files = new TreeMap<>();
  private final List<String> parsed = new ArrayList<>();

  JournalTarget() throws IOException {
    SimulatedDisk disk = SimulatedBroker.newDisk();
    SimulatedBroker node = new SimulatedBroker(disk);
    node.play(NodeTarget.prepared().toBytes());
    node.stop();
    disk.revive();
    for (String name : disk.list()) {
      if (!name.endsWith(".reserve")) {
        try (Disk.Handle file = disk.open(name)) {
          byte[] bytes = new byte[(int) file.size()];
          file.read(0, bytes, 0, bytes.length);
          files.put(name, bytes);
          parsed.add(name);
        }
      }
    }
  }

  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (int choice = 0; choice < 2 * parsed.size(); choice++) {
      byte[] bytes = files.get(parsed.get(choice / 2));
      int length = bytes.length;
      while (length > 0 && bytes[length - 1] == 0) {
        length--;
      }
      seeds.add(new Encoder(0).putByte(choice).putRaw(bytes, 0, length).toArray());
    }
    return seeds;
  }

  @Override
  public void run(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    String chosen = parsed.get((input[0] & 0xFF) / 2 % parsed.size());
    byte[] forged =
        Arrays.copyOfRange(input, 1, Math.max(input.length, 1 + files.get(chosen).length));
    if (input[0] % 2 != 0) {
      Forgery.seal(chosen, forged);
    }
    SimulatedDisk disk = SimulatedBroker.newDisk();
    for (String name : parsed) {
      byte[] bytes = name.equals(chosen) ? forged : files.get(name);
      try (Disk.Handle file = disk.create(name)) {
        file.write(0, bytes, 0, bytes.length);
      }
    }
    SimulatedBroker node;
    try {
      node = new SimulatedBroker(disk);
    } catch (IOException refused) {
      return;
    }
    node.stop();
  }
}
