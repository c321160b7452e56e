<?xml version="1.0" encoding="UTF-8"?>
<objectModel xmlns="http://standards.ieee.org/IEEE1516-2025">
  <modelIdentification>
    <name>robsim-ugv</name>
    <type>FOM</type>
    <version>1.0</version>
    <modificationDate>2026-12-30</modificationDate>
    <securityClassification>unclassified</securityClassification>
    <description>Ground vehicles and obstacles, with the attributes of table 1 in "High Level Architecture for Collaborative Robotics Simulation Environment" (Smid, Cheok, Gerhart and Hudas), and what each federate says of its model. World axes are right-handed with z up, and a vehicle has x ahead.</description>
  </modelIdentification>
  <objects>
    <objectClass>
      <name>HLAobjectRoot</name>
      <objectClass>
        <name>Obstacle</name>
        <sharing>PublishSubscribe</sharing>
        <semantics>Something that a vehicle must keep clear of.</semantics>
        <attribute>
          <name>Location</name>
          <dataType>Lengths</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>Its centre, in the world.</semantics>
        </attribute>
        <attribute>
          <name>BoundingRadius</name>
          <dataType>Lengths</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>How far it reaches from there, along x, y and z. The greater of the first two holds for every level direction.</semantics>
        </attribute>
      </objectClass>
      <objectClass>
        <name>UGV</name>
        <sharing>PublishSubscribe</sharing>
        <semantics>An unmanned ground vehicle.</semantics>
        <attribute>
          <name>Position</name>
          <dataType>Lengths</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>The origin of its chassis, in the world.</semantics>
        </attribute>
        <attribute>
          <name>Orientation</name>
          <dataType>Angles</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>Roll, pitch and yaw, about the fixed x, y and z.</semantics>
        </attribute>
        <attribute>
          <name>Articulation</name>
          <dataType>Wheels</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>For each wheel: its camber, how far it has rolled forwards, and how far it is steered to the left. Rows beyond its wheels are zero.</semantics>
        </attribute>
        <attribute>
          <name>Steering</name>
          <dataType>TurnRate</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>The rate of its heading, to the left. From an owner other than the vehicle, it is a command.</semantics>
        </attribute>
        <attribute>
          <name>Speed</name>
          <dataType>Speed</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>Forwards. From an owner other than the vehicle, it is a command.</semantics>
        </attribute>
        <attribute>
          <name>BoundingRadius</name>
          <dataType>Length</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>How far it reaches from its position.</semantics>
        </attribute>
        <attribute>
          <name>Mass</name>
          <dataType>Mass</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>With all that it carries.</semantics>
        </attribute>
        <attribute>
          <name>Readiness</name>
          <dataType>Share</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>0 when it is off, and else the share of its battery that is left.</semantics>
        </attribute>
      </objectClass>
      <objectClass>
        <name>Model</name>
        <sharing>PublishSubscribe</sharing>
        <semantics>What a federate simulates, and where that can be trusted. Its name is model/ and the federate's.</semantics>
        <attribute>
          <name>Fidelity</name>
          <dataType>HLAunicodeString</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>What the model has and leaves out, in words.</semantics>
        </attribute>
        <attribute>
          <name>Validity</name>
          <dataType>HLAunicodeString</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>The range in which it holds, in words.</semantics>
        </attribute>
        <attribute>
          <name>TimeStep</name>
          <dataType>Seconds</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>Of the model, or 0 if it has none.</semantics>
        </attribute>
        <attribute>
          <name>IsValid</name>
          <dataType>HLAboolean</dataType>
          <updateType>Conditional</updateType>
          <updateCondition>When it changes</updateCondition>
          <ownership>DivestAcquire</ownership>
          <sharing>PublishSubscribe</sharing>
          <transportation>HLAreliable</transportation>
          <order>TimeStamp</order>
          <semantics>Whether it is within that range now.</semantics>
        </attribute>
      </objectClass>
    </objectClass>
  </objects>
  <time>
    <logicalTime>
      <dataType>HLAfloat64Time</dataType>
      <semantics>Seconds from the start of the federation.</semantics>
    </logicalTime>
    <logicalTimeInterval>
      <dataType>HLAfloat64Time</dataType>
      <semantics>Seconds.</semantics>
    </logicalTimeInterval>
  </time>
  <synchronizations>
    <synchronizationPoint>
      <label>ReadyToPopulate</label>
      <dataType>NA</dataType>
      <capability>RegisterAchieve</capability>
      <semantics>All have joined, and each owns the attributes that it insists on.</semantics>
    </synchronizationPoint>
    <synchronizationPoint>
      <label>ReadyToRun</label>
      <dataType>NA</dataType>
      <capability>RegisterAchieve</capability>
      <semantics>Each has sent its first values.</semantics>
    </synchronizationPoint>
  </synchronizations>
  <switches>
    <automaticResignAction resignAction="UnconditionallyDivestAttributes"/>
  </switches>
  <dataTypes>
    <simpleDataTypes>
      <simpleData>
        <name>Length</name>
        <representation>HLAfloat64BE</representation>
        <units>m</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>A length.</semantics>
      </simpleData>
      <simpleData>
        <name>Angle</name>
        <representation>HLAfloat64BE</representation>
        <units>rad</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>An angle.</semantics>
      </simpleData>
      <simpleData>
        <name>Speed</name>
        <representation>HLAfloat64BE</representation>
        <units>m/s</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>A speed.</semantics>
      </simpleData>
      <simpleData>
        <name>TurnRate</name>
        <representation>HLAfloat64BE</representation>
        <units>rad/s</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>An angular speed.</semantics>
      </simpleData>
      <simpleData>
        <name>Mass</name>
        <representation>HLAfloat64BE</representation>
        <units>kg</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>A mass.</semantics>
      </simpleData>
      <simpleData>
        <name>Seconds</name>
        <representation>HLAfloat64BE</representation>
        <units>s</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>A length of time.</semantics>
      </simpleData>
      <simpleData>
        <name>Share</name>
        <representation>HLAfloat64BE</representation>
        <units>NA</units>
        <resolution>NA</resolution>
        <accuracy>NA</accuracy>
        <semantics>From 0 to 1.</semantics>
      </simpleData>
    </simpleDataTypes>
    <arrayDataTypes>
      <arrayData>
        <name>Lengths</name>
        <dataType>Length</dataType>
        <cardinality>3</cardinality>
        <encoding>HLAfixedArray</encoding>
        <semantics>Along x, y and z.</semantics>
      </arrayData>
      <arrayData>
        <name>Angles</name>
        <dataType>Angle</dataType>
        <cardinality>3</cardinality>
        <encoding>HLAfixedArray</encoding>
        <semantics>About x, y and z.</semantics>
      </arrayData>
      <arrayData>
        <name>Wheels</name>
        <dataType>Angles</dataType>
        <cardinality>10</cardinality>
        <encoding>HLAfixedArray</encoding>
        <semantics>A row for each wheel.</semantics>
      </arrayData>
    </arrayDataTypes>
  </dataTypes>
</objectModel>
