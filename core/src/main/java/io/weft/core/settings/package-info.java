/** Settings and URLs, each setting declared once. May use {@code message} and {@code text}. */
@Internal
@NullMarked
package io.weft.core.settings;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
