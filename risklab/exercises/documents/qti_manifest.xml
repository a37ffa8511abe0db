<?xml version="1.0" encoding="UTF-8"?>
<manifest xmlns="http://www.imsglobal.org/xsd/imscp_v1p1" identifier="{{ bank_id }}-manifest">
  <metadata><schema>QTIv2.1 Package</schema><schemaversion>1.0.0</schemaversion></metadata>
  <organizations/>
  <resources>
    <resource identifier="{{ bank_id }}" type="imsqti_test_xmlv2p1" href="test.xml">
      <file href="test.xml"/>
      {% for variants in items.values() %}{% for item_id in variants %}
      <dependency identifierref="{{ item_id }}"/>
      {% endfor %}{% endfor %}
    </resource>
    {% for variants in items.values() %}{% for item_id, exercise in variants.items() %}
    <resource identifier="{{ item_id }}" type="imsqti_item_xmlv2p1" href="{{ item_id }}.xml">
      <file href="{{ item_id }}.xml"/>
      {% if exercise.problem.diagram %}<file href="{{ item_id }}.svg"/>{% endif %}
    </resource>
    {% endfor %}{% endfor %}
  </resources>
</manifest>
