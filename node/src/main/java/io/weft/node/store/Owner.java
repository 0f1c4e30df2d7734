package io.weft.node.store;

/**
 * The user to whom a subscription or a transaction belongs. What was made on a node without users
 * belongs to nobody.
 */
public final class Owner {
  private String user = "";
  private long entry;

  public boolean isNobody() {
    return user.isEmpty();
  }

  public boolean is(String name) {
    return user.equals(name);
  }

  /** Sets the owner, unless there is one already. */
  public void claim(String name) {
    user = isNobody() ? name : user;
  }

  /** Journals the owner of what another entry defines, unless that is done or there is none. */
  public void write(Store store, long subject) {
    if (entry == 0 && subject != 0 && !isNobody()) {
      entry = store.add(new Entry.OwnedBy(subject, user));
    }
  }

  public void restore(long id, Entry.OwnedBy owned) {
    entry = id;
    user = owned.user();
  }

  public void release(Store store) {
    store.release(entry);
    entry = 0;
  }
}
