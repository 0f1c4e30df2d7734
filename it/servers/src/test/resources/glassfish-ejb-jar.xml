<?xml version="1.0" encoding="UTF-8"?>
<!-- Payara: which adapter each bean gets its messages from. -->
<glassfish-ejb-jar>
  <enterprise-beans>
    <ejb>
      <ejb-name>SaleBean</ejb-name>
      <mdb-resource-adapter>
        <resource-adapter-mid>weft-ra</resource-adapter-mid>
      </mdb-resource-adapter>
    </ejb>
    <ejb>
      <ejb-name>NewsBean</ejb-name>
      <mdb-resource-adapter>
        <resource-adapter-mid>weft-ra</resource-adapter-mid>
      </mdb-resource-adapter>
    </ejb>
  </enterprise-beans>
</glassfish-ejb-jar>
