package io.weft.jms.destination;

import java.util.Map;
import javax.naming.Reference;
import javax.naming.StringRefAddr;

/** Makes the JNDI references of factories and destinations. */
public final class References {
  /** The factory's class name as a string, since the jndi package depends on this one. */
  private static final String OBJECT_FACTORY = "io.weft.jms.jndi.WeftObjectFactory";

  private References() {}

  public static Reference of(Class<?> type, Map<String, String> properties) {
    Reference reference = new Reference(type.getName(), OBJECT_FACTORY, null);
    properties.forEach((name, value) -> reference.add(new Unprinted(name, value)));
    return reference;
  }

  /** A reference address whose {@code toString} omits its content, which may be a password. */
  private static final class Unprinted extends StringRefAddr {
    private static final long serialVersionUID = 1L;

    Unprinted(String name, String value) {
      super(name, value);
    }

    @Override
    public String toString() {
      return "Type: " + getType() + "\n";
    }
  }
}
