package io.weft.jms.jndi;

import java.util.Iterator;
import java.util.List;
import javax.naming.NamingEnumeration;

/** A {@link NamingEnumeration} over a list. */
final class ListEnumeration<T> implements NamingEnumeration<T> {
  private final Iterator<? extends T> rest;

  ListEnumeration(List<? extends T> items) {
    rest = items.iterator();
  }

  @Override
  public boolean hasMore() {
    return rest.hasNext();
  }

  @Override
  public T next() {
    return rest.next();
  }

  @Override
  public boolean hasMoreElements() {
    return hasMore();
  }

  @Override
  public T nextElement() {
    return next();
  }

  @Override
  public void close() {}
}
