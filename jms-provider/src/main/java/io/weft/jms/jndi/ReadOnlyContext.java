package io.weft.jms.jndi;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Spelling;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import javax.naming.OperationNotSupportedException;
import org.jspecify.annotations.Nullable;

/**
 * A read-only JNDI context. It has fixed names, of which those with a {@code /} form subcontexts,
 * and resolves any destination under {@code dynamicQueues} and {@code dynamicTopics}. Any thread
 * may call.
 */
@SuppressWarnings({"JdkObsolete", "BanJNDI"}) // It looks up only in its own map.
final class ReadOnlyContext implements Context {
  private static final Map<String, Address.Kind> DYNAMIC =
      Map.of("dynamicQueues/", Address.Kind.QUEUE, "dynamicTopics/", Address.Kind.TOPIC);
  private static final int MOST_LISTED = 20;

  private final Hashtable<Object, Object> environment;
  private final NavigableMap<String, Object> bound;

  /** Empty, or this subcontext's name and a slash. */
  private final String prefix;

  ReadOnlyContext(
      Hashtable<Object, Object> environment, NavigableMap<String, Object> bound, String prefix) {
    this.environment = environment;
    this.bound = bound;
    this.prefix = prefix;
  }

  @Override
  public Object lookup(String name) throws NamingException {
    if (name.isEmpty()) {
      return subcontext(prefix);
    }
    String whole = prefix + name;
    Object found = bound.get(whole);
    if (found != null) {
      return found;
    }
    String folder = whole.endsWith("/") ? whole : whole + "/";
    if (DYNAMIC.containsKey(folder) || !under(folder).isEmpty()) {
      return subcontext(folder);
    }
    int rest = whole.indexOf('/') + 1;
    Address.Kind kind = DYNAMIC.get(whole.substring(0, rest));
    if (kind != null) {
      return AdministeredObjects.destination(
          "The name " + Printable.quote(whole), kind, whole.substring(rest));
    }
    throw new NameNotFoundException(Printable.quote(whole) + " is not bound; " + advice(whole));
  }

  private Context subcontext(String folder) {
    return new ReadOnlyContext(getEnvironment(), bound, folder);
  }

  private Map<String, Object> under(String folder) {
    return bound.subMap(folder, folder + Character.MAX_VALUE);
  }

  private String advice(String missing) {
    return Spelling.nearest(missing, bound.keySet())
        .map(name -> "did you mean " + Printable.quote(name) + "?")
        .orElseGet(
            () ->
                bound.keySet().stream()
                    .limit(MOST_LISTED)
                    .map(Printable::quote)
                    .collect(
                        Collectors.joining(
                            ", ",
                            "add an entry such as queue.NAME, or look up dynamicQueues/NAME. The names include ",
                            "")));
  }

  @Override
  public Object lookup(Name name) throws NamingException {
    return lookup(text(name));
  }

  /**
   * Joins a name's components with slashes. Its own {@code toString} would add quotes and escapes.
   */
  private static String text(Name name) {
    return String.join("/", Collections.list(name.getAll()));
  }

  @Override
  public Object lookupLink(String name) throws NamingException {
    return lookup(name);
  }

  @Override
  public Object lookupLink(Name name) throws NamingException {
    return lookup(name);
  }

  private List<Binding> children(String name) throws NamingException {
    if (!(lookup(name) instanceof ReadOnlyContext parent)) {
      throw new NotContextException(Printable.quote(name) + " is not a context");
    }
    Map<String, Binding> children = new TreeMap<>();
    for (String whole : under(parent.prefix).keySet()) {
      String child = whole.substring(parent.prefix.length()).split("/", 2)[0];
      children.put(child, new Binding(child, parent.lookup(child)));
    }
    return List.copyOf(children.values());
  }

  @Override
  public NamingEnumeration<NameClassPair> list(String name) throws NamingException {
    return new ListEnumeration<>(children(name));
  }

  @Override
  public NamingEnumeration<NameClassPair> list(Name name) throws NamingException {
    return list(text(name));
  }

  @Override
  public NamingEnumeration<Binding> listBindings(String name) throws NamingException {
    return new ListEnumeration<>(children(name));
  }

  @Override
  public NamingEnumeration<Binding> listBindings(Name name) throws NamingException {
    return listBindings(text(name));
  }

  @Override
  public NameParser getNameParser(String name) {
    return CompositeName::new;
  }

  @Override
  public NameParser getNameParser(Name name) {
    return getNameParser("");
  }

  @Override
  public String composeName(String name, String parent) {
    return parent.isEmpty() ? name : parent + "/" + name;
  }

  @Override
  public Name composeName(Name name, Name parent) throws NamingException {
    return ((Name) parent.clone()).addAll(name);
  }

  @Override
  public String getNameInNamespace() {
    return prefix.replaceFirst("/$", "");
  }

  @Override
  public Hashtable<Object, Object> getEnvironment() {
    return new Hashtable<>(environment);
  }

  /** Changes only the environment; the bindings are not rebuilt. */
  @Override
  public @Nullable Object addToEnvironment(String key, Object value) {
    return environment.put(key, value);
  }

  @Override
  public @Nullable Object removeFromEnvironment(String key) {
    return environment.remove(key);
  }

  /** Does nothing: objects that have been looked up stay usable. */
  @Override
  public void close() {}

  private static NamingException readOnly() {
    return new OperationNotSupportedException(
        "Weft's context is read-only; add an entry to jndi.properties instead");
  }

  @Override
  public void bind(String name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void bind(Name name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rebind(String name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rebind(Name name, Object object) throws NamingException {
    throw readOnly();
  }

  @Override
  public void unbind(String name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void unbind(Name name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rename(String from, String to) throws NamingException {
    throw readOnly();
  }

  @Override
  public void rename(Name from, Name to) throws NamingException {
    throw readOnly();
  }

  @Override
  public Context createSubcontext(String name) throws NamingException {
    throw readOnly();
  }

  @Override
  public Context createSubcontext(Name name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void destroySubcontext(String name) throws NamingException {
    throw readOnly();
  }

  @Override
  public void destroySubcontext(Name name) throws NamingException {
    throw readOnly();
  }
}
