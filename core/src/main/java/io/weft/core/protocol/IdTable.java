package io.weft.core.protocol;

import io.weft.core.codec.MalformedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One connection's sessions, routes or consumers, by the small ids in frames. Not thread-safe. */
public final class IdTable<T> {
  /** How many of each kind a connection may have at once. */
  public static final int LIMIT = 65_536;

  private final List<@Nullable T> entries = new ArrayList<>();
  private final BitSet taken = new BitSet();
  private final String kind;

  public IdTable(String kind) {
    this.kind = kind;
  }

  /** The lowest id that is free, which is {@link #LIMIT} when none is. */
  public int freeId() {
    return taken.nextClearBit(0);
  }

  public int size() {
    return taken.cardinality();
  }

  /** Throws unless a peer may give something this id. */
  public void checkFree(int id) {
    if (id < 0 || id >= LIMIT || taken.get(id)) {
      throw new MalformedException("a new " + kind + " with the id " + id + ", which is not free");
    }
  }

  public void put(int id, T entry) {
    checkFree(id);
    while (entries.size() <= id) {
      entries.add(null);
    }
    entries.set(id, entry);
    taken.set(id);
  }

  public @Nullable T find(int id) {
    return id >= 0 && id < entries.size() ? entries.get(id) : null;
  }

  /** The entry that a peer has named, which must exist. */
  public T get(int id) {
    T entry = find(id);
    if (entry == null) {
      throw new MalformedException("a frame for the unknown " + kind + " " + id);
    }
    return entry;
  }

  public T remove(int id) {
    T entry = get(id);
    entries.set(id, null);
    taken.clear(id);
    return entry;
  }

  /** A copy, so that the caller may change the table meanwhile. */
  public List<T> all() {
    List<T> all = new ArrayList<>();
    for (int id = taken.nextSetBit(0); id >= 0; id = taken.nextSetBit(id + 1)) {
      all.add(get(id));
    }
    return all;
  }
}
