package io.weft.jms.message;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Deserializes the body of one message with the context class loader. A class is judged by name
 * before it is loaded, by its methods before it is initialized, and then by the JVM's serial
 * filter.
 */
final class FilteredObjectInput extends ObjectInputStream {
  private static final int ELEMENTS_PER_BYTE = 16;
  private static final int SPARE_ELEMENTS = 1 << 20;

  private final ClassFilter classes;

  /**
   * The remaining budget of array elements. An array is allocated before its elements are read, so
   * a few bytes could otherwise exhaust the heap.
   */
  private long elementsLeft;

  FilteredObjectInput(byte[] bytes, int offset, int length, ClassFilter classes)
      throws IOException {
    super(new ByteArrayInputStream(bytes, offset, length));
    this.classes = classes;
    elementsLeft = (long) ELEMENTS_PER_BYTE * length + SPARE_ELEMENTS;
    setObjectInputFilter(ObjectInputFilter.merge(this::chargeForArray, getObjectInputFilter()));
    enableResolveObject(classes.deniesAny());
  }

  private ObjectInputFilter.Status chargeForArray(ObjectInputFilter.FilterInfo next) {
    elementsLeft -= Math.max(0, next.arrayLength());
    return elementsLeft < 0
        ? ObjectInputFilter.Status.REJECTED
        : ObjectInputFilter.Status.UNDECIDED;
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass description)
      throws IOException, ClassNotFoundException {
    classes.checkName(description.getName());
    Class<?> type = load(description);
    classes.checkClass(type);
    return type;
  }

  /**
   * Applies the deny list to each object that is read. A String, a LocalDate and any other object
   * that is serialized as something else never reaches {@link #resolveClass} under its own name.
   */
  @Override
  protected @Nullable Object resolveObject(@Nullable Object object) throws IOException {
    if (object != null) {
      classes.checkNotDenied(object.getClass());
    }
    return object;
  }

  private Class<?> load(ObjectStreamClass description) throws IOException, ClassNotFoundException {
    try {
      return Class.forName(description.getName(), false, contextLoader());
    } catch (ClassNotFoundException e) {
      return super.resolveClass(description);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Only getProxyClass gives the class without an instance.
  protected Class<?> resolveProxyClass(String[] names) throws IOException, ClassNotFoundException {
    classes.checkProxy(names);
    try {
      Class<?>[] interfaces = new Class<?>[names.length];
      for (int i = 0; i < names.length; i++) {
        interfaces[i] = Class.forName(names[i], false, contextLoader());
      }
      return Proxy.getProxyClass(contextLoader(), interfaces);
    } catch (ClassNotFoundException | IllegalArgumentException e) {
      return super.resolveProxyClass(names);
    }
  }

  private static @Nullable ClassLoader contextLoader() {
    return Thread.currentThread().getContextClassLoader();
  }
}
