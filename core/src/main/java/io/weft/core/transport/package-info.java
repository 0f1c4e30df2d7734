/**
 * What a transport offers: a link, and a way to read a ring. Nothing above this package knows which
 * transport it has. May use {@code access}, {@code ring}, {@code settings} and {@code wait}.
 */
@Internal
@NullMarked
package io.weft.core.transport;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
