package io.weft.node.journal;

import io.weft.core.settings.Printable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A folder in memory, whose faults follow from a seed. Not thread-safe.
 *
 * <p>{@link #close} stands for the end of a process: its handles die and unsynced changes stay
 * unsynced. After that or a {@link #crash}, the same object can be given to the next journal.
 */
public final class SimulatedDisk implements Disk {
  private final Random random;
  private final Map<String, SimulatedFile> durableNames = new TreeMap<>();
  private final Map<String, SimulatedFile> names = new TreeMap<>();
  private final List<Consumer<Map<String, SimulatedFile>>> unsyncedNames = new ArrayList<>();
  private long diskSize;
  private long capacity;
  private long operations;
  private long crashAt = -1;
  private boolean isDown;
  private boolean failsNextSync;
  private int generation;
  private int openHandles;

  public SimulatedDisk(long seed, long capacity) {
    this.random = new Random(seed);
    setCapacity(capacity);
  }

  /**
   * Cuts the power and brings it back. What was synced stays; of other writes and changes to names,
   * any subset does, torn and in any order. Handles die, and faults that were set up are forgotten.
   */
  public void crash() {
    for (Consumer<Map<String, SimulatedFile>> change : unsyncedNames) {
      if (random.nextBoolean()) {
        change.accept(durableNames);
      }
    }
    unsyncedNames.clear();
    names.clear();
    names.putAll(durableNames);
    names.values().forEach(file -> file.crash(random));
    failsNextSync = false;
    revive();
  }

  /** Makes the n-th operation from now and all later ones fail, until a crash or a revival. */
  public void crashAtOperation(long n) {
    crashAt = operations + n;
  }

  /** Whether the operation named by {@link #crashAtOperation} has been reached. */
  public boolean isDown() {
    return isDown;
  }

  /** Like {@link #crash}, but as if only the process was killed: the page cache survives. */
  public void revive() {
    isDown = false;
    crashAt = -1;
    close();
  }

  /** The next sync of a file fails, and what it should have saved may never reach the disk. */
  public void failNextSync() {
    failsNextSync = true;
  }

  /** Lowering it stands for something else filling the disk, whose reported size stays. */
  public void setCapacity(long bytes) {
    diskSize = Math.max(diskSize, bytes);
    capacity = bytes;
  }

  public long usedBytes() {
    return names.values().stream().mapToLong(SimulatedFile::size).sum();
  }

  public long operations() {
    return operations;
  }

  public int openHandles() {
    return openHandles;
  }

  @Override
  public List<String> list() throws IOException {
    operate();
    return List.copyOf(names.keySet());
  }

  @Override
  public Handle create(String name) throws IOException {
    operate();
    if (names.containsKey(name)) {
      find(name).resize(0);
    } else {
      SimulatedFile file = new SimulatedFile();
      changeNames(folder -> folder.put(name, file));
    }
    return new OpenFile(find(name));
  }

  @Override
  public Handle open(String name) throws IOException {
    operate();
    return new OpenFile(find(name));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    operate();
    SimulatedFile file = find(from);
    changeNames(
        folder -> {
          folder.remove(from);
          folder.put(to, file);
        });
  }

  @Override
  public void delete(String name) throws IOException {
    operate();
    changeNames(folder -> folder.remove(name));
  }

  @Override
  public void syncNames() throws IOException {
    operate();
    unsyncedNames.forEach(change -> change.accept(durableNames));
    unsyncedNames.clear();
  }

  @Override
  public long capacity() {
    return diskSize;
  }

  @Override
  public long freeSpace() {
    return Math.max(0, capacity - usedBytes());
  }

  @Override
  public long random() {
    return random.nextLong();
  }

  @Override
  public String locate(String name) {
    return Printable.quote("simulated/" + name);
  }

  @Override
  public void close() {
    generation++;
    openHandles = 0;
  }

  private void operate() throws IOException {
    isDown |= ++operations == crashAt;
    if (isDown) {
      throw new IOException("The simulated machine is down.");
    }
  }

  private SimulatedFile find(String name) throws NoSuchFileException {
    SimulatedFile file = names.get(name);
    if (file == null) {
      throw new NoSuchFileException(name);
    }
    return file;
  }

  private void changeNames(Consumer<Map<String, SimulatedFile>> change) {
    change.accept(names);
    unsyncedNames.add(change);
  }

  private final class OpenFile implements Handle {
    private final SimulatedFile file;
    private int validIn = generation;

    OpenFile(SimulatedFile file) {
      this.file = file;
      openHandles++;
    }

    private void use() throws IOException {
      if (validIn != generation) {
        throw new IOException("The simulated file is closed.");
      }
      operate();
    }

    @Override
    public long size() throws IOException {
      use();
      return file.size();
    }

    @Override
    public void read(long position, byte[] bytes, int offset, int length) throws IOException {
      use();
      if (position + length > file.size()) {
        throw new EOFException("The simulated file ends at " + file.size() + ".");
      }
      file.read(position, bytes, offset, length);
    }

    @Override
    public void write(long position, byte[] bytes, int offset, int length) throws IOException {
      use();
      long fitting = Math.min(length, largestSize() - position);
      if (fitting > 0) {
        file.write(position, bytes, offset, (int) fitting);
      }
      requireSpace(fitting >= length || length == 0);
    }

    @Override
    public void resize(long size) throws IOException {
      use();
      file.resize(Math.min(size, largestSize()));
      requireSpace(file.size() == size);
    }

    private long largestSize() {
      return file.size() + freeSpace();
    }

    private void requireSpace(boolean wasEnough) throws FullException {
      if (!wasEnough) {
        throw new FullException("The simulated disk is full.");
      }
    }

    @Override
    public void sync() throws IOException {
      use();
      if (failsNextSync) {
        failsNextSync = false;
        file.failSync(random);
        throw new IOException("The simulated sync failed.");
      }
      file.sync();
    }

    @Override
    public void close() {
      openHandles -= validIn == generation ? 1 : 0;
      validIn = -1;
    }
  }
}
