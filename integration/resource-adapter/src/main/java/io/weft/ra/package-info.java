/** The JavaBeans of Weft's resource adapter, which a server's configuration names. */
@NullMarked
package io.weft.ra;

import org.jspecify.annotations.NullMarked;
